"""Every storage format that was ever released must still open, with nothing lost."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from qa_core import KnowledgeBase
from qa_core.store.schema import REVISIONS
from tests.storage.team import ANNS_QUESTION, VPN, WIFI, contents

each_format = pytest.mark.parametrize("revision", REVISIONS)


def frozen(revision):
    return Path(__file__).with_name(f"format-{revision}.db.gz")


def unpack(revision, folder):
    """Gives the number of rows in each table, as that version left them."""
    folder.mkdir()
    (folder / "threadqa.db").write_bytes(gzip.decompress(frozen(revision).read_bytes()))
    with closing(sqlite3.connect(folder / "threadqa.db")) as old:
        names = {name for (name,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        names -= {"alembic_version", "changes", "sqlite_sequence"}
        return {name: old.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


def assert_whole(kb, counts):
    found = contents(kb.database)
    assert all(counts.values())
    assert {name: len(found[name]) for name in counts} == counts
    reply = kb.stored_reply("wifi-turn")
    assert (reply.question, reply.candidates[0].text) == (ANNS_QUESTION, WIFI)
    assert kb.ask("How do I set up the VPN?").candidates[0].text == VPN
    assert "25 days" in kb.ask("How much paid leave do staff get?").candidates[0].text
    assert ANNS_QUESTION in kb.live.current().learned.texts


@each_format
def test_an_old_database_opens_whole(revision, settings):
    counts = unpack(revision, settings.home)
    with KnowledgeBase(settings) as kb:
        assert_whole(kb, counts)


@each_format
def test_an_old_backup_restores_whole(revision, database_url, run, kb, tmp_path):
    assert run("restore", frozen(revision)).exit_code == 0
    assert_whole(kb, unpack(revision, tmp_path / "old"))


def test_the_newest_frozen_database_has_every_table(kb, tmp_path):
    assert unpack(REVISIONS[-1], tmp_path / "old").keys() == contents(kb.database).keys()
