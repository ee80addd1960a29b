import gzip
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import delete, text

from qa_core import KnowledgeBase, Settings, ThreadQAError
from qa_core.content import FaqEntry
from qa_core.store.backup import back_up, restore
from qa_core.store.knowledge import EntryRow
from tests.storage.team import WIFI, contents, populate


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with KnowledgeBase(Settings(home=folder)) as kb:
        populate(kb)
        back_up(kb.database, folder / "team.db.gz")
    return folder / "team.db.gz"


def altered(backup, folder, statement):
    (folder / "altered").write_bytes(gzip.decompress(backup.read_bytes()))
    with closing(sqlite3.connect(folder / "altered", isolation_level=None)) as database:
        database.execute(statement)
    (folder / "altered.gz").write_bytes(gzip.compress((folder / "altered").read_bytes()))
    return folder / "altered.gz"


def test_everything_moves_to_postgresql_and_back(kb, run, postgres_url, tmp_path, monkeypatch, add_knowledge):
    populate(kb)
    add_knowledge(kb, [FaqEntry("gone", ("Is it gone?",), "Yes.")])
    with kb.database.write() as session:
        last_id = session.scalar(delete(EntryRow).filter_by(key="gone").returning(EntryRow.id))
    original = contents(kb.database)
    assert all(original.values())

    urls = [postgres_url, f"sqlite:///{tmp_path}/back/threadqa.db"]
    for number, url in enumerate(urls):
        file = tmp_path / f"{number}.db.gz"
        assert f"{sum(map(len, original.values()))} rows" in run("backup", file).stdout
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        monkeypatch.setenv("DATABASE_URL", url)
        assert run("restore", file).exit_code == 0

    for url in urls:
        with KnowledgeBase(Settings(database_url=url)) as moved:
            assert contents(moved.database) == original
            add_knowledge(moved, [FaqEntry("new", ("Is it new?",), "Yes.")])
            moved.vote("wifi-turn", "UCAT", "up")
            assert contents(moved.database)["entries"][-1]["id"] == last_id + 1


def test_a_backup_is_of_one_moment_while_writing_goes_on(database_url, kb, backup, tmp_path):
    restore(backup, kb.settings)
    before = contents(kb.database)
    back_up(kb.database, tmp_path / "live.gz", progress=lambda *_: kb.delete_turn("vpn-turn"))
    assert contents(kb.database) != before
    with KnowledgeBase(Settings(home=tmp_path / "copy", database_url=None)) as copy:
        restore(tmp_path / "live.gz", copy.settings)
        assert contents(copy.database) == before


def test_a_server_on_the_empty_database_follows_a_restore(database_url, kb, run, backup):
    kb.warm_up()
    run("restore", backup)
    assert kb.ask("How do I join the guest wifi?").candidates[0].text == WIFI


def test_restore_refuses_a_database_in_use(database_url, kb, run, backup, add_knowledge):
    add_knowledge(kb, collection="ours")
    before = contents(kb.database)
    result = run("restore", backup)
    assert (result.exit_code, "is not empty" in result.stderr) == (1, True)
    assert contents(kb.database) == before


def with_one_bit_changed(data):
    """In the content, under the old checksum. A change to the packed bytes may unpack to the same content."""
    content = bytearray(gzip.decompress(data))
    content[3000] ^= 1
    return gzip.compress(content)[:-8] + data[-8:]


DAMAGE = {
    "cut short": lambda data: data[:-5],
    "one bit": with_one_bit_changed,
    "empty": lambda data: b"",
    "text": lambda data: b"question,answer\n",
    "another archive": lambda data: gzip.compress(b"question,answer\n"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_backup_changes_nothing(settings, run, backup, tmp_path, damage):
    (tmp_path / "bad.gz").write_bytes(DAMAGE[damage](backup.read_bytes()))
    result = run("restore", tmp_path / "bad.gz")
    assert (result.exit_code, "is damaged" in result.stderr) == (1, True)
    assert not settings.home.exists()


def test_a_restore_that_fails_part_way_leaves_the_database_empty(database_url, kb, backup, tmp_path):
    with pytest.raises(ThreadQAError, match="Nothing was changed"):
        restore(altered(backup, tmp_path, "UPDATE votes SET entry_id = 999"), kb.settings)
    assert not any(contents(kb.database).values())


def test_a_backup_from_a_newer_version_is_refused(settings, backup, tmp_path):
    with pytest.raises(ThreadQAError, match="newer ThreadQA"):
        restore(altered(backup, tmp_path, "UPDATE alembic_version SET version_num = '9999'"), settings)
    assert not settings.home.exists()


def test_other_programs_tables_are_left_out(postgres_url, backup, tmp_path):
    with KnowledgeBase(Settings(database_url=postgres_url)) as kb:
        with kb.database.write() as session:
            session.execute(text("CREATE TABLE invoices AS SELECT 1 AS amount"))
        assert restore(backup, kb.settings) == back_up(kb.database, tmp_path / "ours.gz")


def test_mistaken_paths_are_explained_and_leave_no_files(settings, run, backup, tmp_path):
    assert "is empty" in run("backup", tmp_path / "nothing.gz").stderr
    assert "No such file" in run("restore", tmp_path / "nothing.gz").stderr
    run("restore", backup)
    assert "already exists" in run("backup", settings.home / "threadqa.db").stderr
    assert "Cannot write" in run("backup", tmp_path / "no" / "folder.gz").stderr
    assert list(tmp_path.iterdir()) == [settings.home]
