import random
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select, text
from sqlalchemy.exc import IntegrityError, OperationalError

from qa_core import Settings, ThreadQAError
from qa_core.content import FaqEntry
from qa_core.store.base import Base
from qa_core.store.changes import ChangeRow, change_counts, mark_changed
from qa_core.store.database import Database
from qa_core.store.knowledge import CollectionRow
from qa_core.store.schema import MIGRATIONS, REVISIONS
from tests.storage.team import contents, tables

WIFI = FaqEntry("wifi", ("How do I join the guest wifi?",), "Ask at the desk.")

# Each waits for a line before it opens the database, so that all can be set off together.
CHILD = """
import sys
import alembic.command
from qa_core.settings import Settings
from qa_core.store.changes import ChangeRow
from qa_core.store.database import Database
print("waiting", flush=True)
sys.stdin.readline()
database = Database(Settings())
"""
COUNT = """
for _ in range(25):
    with database.write() as session:
        session.get(ChangeRow, "faq", with_for_update=True).count += 1
"""
HOLD = """
with database.lock("train"):
    print("held", flush=True)
    sys.stdin.readline()
"""


@pytest.fixture
def children(settings):
    def start(count, code):
        command = [sys.executable, "-c", CHILD + code]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started = [stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(count)]
        assert [child.stdout.readline() for child in started] == ["waiting\n"] * count
        for child in started:
            print(file=child.stdin, flush=True)
        return started

    with ExitStack() as stack:
        yield start


def test_the_migrations_make_what_the_models_describe(database_url, kb):
    tables()
    with kb.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
    assert [script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions()] == list(reversed(REVISIONS))


def test_processes_that_start_together_migrate_once_and_lose_no_write(database_url, settings, children):
    assert [child.wait() for child in children(3, COUNT)] == [0, 0, 0]
    with closing(Database(settings)) as database:
        assert change_counts(database)["faq"] == 75


def test_threads_lose_no_write(database_url, kb):
    def count(_):
        with kb.database.write() as session:
            session.get(ChangeRow, "faq", with_for_update=True).count += 1

    with ThreadPoolExecutor(24) as pool:
        list(pool.map(count, range(120)))
    assert change_counts(kb.database)["faq"] == 120


def test_a_failed_write_leaves_nothing_and_its_error_quotes_no_values(database_url, kb):
    with pytest.raises(IntegrityError) as raised, kb.database.write() as session:
        mark_changed(session, "faq")
        session.add(ChangeRow(area="votes", count=123456789))
    assert "123456789" not in str(raised.value)
    with kb.database.write() as session:
        mark_changed(session, "faq")
    assert change_counts(kb.database)["faq"] == 1


def test_a_writer_gives_up_on_one_that_never_finishes(kb, monkeypatch):
    monkeypatch.setattr("qa_core.store.database.BUSY_SECONDS", 0.01)
    with kb.database.write(), pytest.raises(OperationalError, match="locked"), kb.database.write_connection():
        pass


def test_a_lock_keeps_out_other_processes_until_its_holder_dies(database_url, kb, children):
    (holder,) = children(1, HOLD)
    assert holder.stdout.readline() == "held\n"
    with kb.database.lock("train", wait=False) as train, kb.database.lock("import", wait=False) as other:
        assert (train, other) == (False, True)
    holder.kill()
    with kb.database.lock("train") as train:
        assert train


def test_a_snapshot_sees_no_later_write(database_url, kb):
    faq = select(ChangeRow.count).filter_by(area="faq")
    with kb.database.snapshot() as connection:
        assert connection.scalar(faq) == 0
        with kb.database.write() as session:
            mark_changed(session, "faq")
        assert connection.scalar(faq) == 0


def test_a_newer_database_is_refused_untouched(database_url, kb, run):
    with kb.database.write() as session:
        session.add(CollectionRow(name="hr"))
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = contents(kb.database)
    result = run("ask", "How do I join the guest wifi?")
    assert result.exit_code == 1
    assert "newer ThreadQA" in result.stderr
    assert contents(kb.database) == before
    with kb.database.read() as session:
        assert session.scalar(text("SELECT version_num FROM alembic_version")) == "9999"


@pytest.mark.parametrize("odd", ["\0", "\ud83d"], ids=["nul", "half an emoji"])
def test_characters_that_a_database_refuses_lose_no_turn(database_url, kb, add_knowledge, odd):
    add_knowledge(kb, [WIFI])
    reply = kb.ask(f"How do I join{odd} the guest wifi?", thread=f"a{odd}b", user=f"U{odd}", answer_id=f"id{odd}")
    kb.vote(reply.answer_id, f"U{odd}", "up")
    found = contents(kb.database)
    assert kb.stored_reply(reply.answer_id).candidates[0].source == "wifi"
    assert (found["turns"][0]["thread"], found["votes"][0]["user"]) == ("a\ufffdb", "U\ufffd")


def test_long_ids_are_kept_whole(database_url, kb, add_knowledge):
    long = random.Random(0).randbytes(100).hex()
    add_knowledge(kb, [FaqEntry(long, WIFI.questions, WIFI.answer)])
    kb.ask(WIFI.questions[0], thread=long, user=long, answer_id=long)
    kb.vote(long, long, "up", source=long)
    assert kb.stored_reply(long).candidates[0].source == long
    assert contents(kb.database)["votes"][0]["user"] == long


@pytest.mark.parametrize("name", ["thread", "user", "answer_id"])
def test_an_id_too_long_for_postgresql_to_index_is_refused_by_both(database_url, kb, add_knowledge, name):
    add_knowledge(kb, [WIFI])
    with pytest.raises(ThreadQAError, match="long"):
        kb.ask(WIFI.questions[0], **{name: random.Random(0).randbytes(2000).hex()})


def test_work_goes_on_after_postgresql_restarts(postgres, postgres_url):
    with closing(Database(Settings(database_url=postgres_url))) as database:
        postgres.stop()
        try:
            with pytest.raises(ThreadQAError, match="Cannot open the database"):
                Database(Settings(database_url=postgres_url))
        finally:
            postgres.start()
        with database.write() as session:
            mark_changed(session, "faq")
        assert change_counts(database)["faq"] == 1


@pytest.mark.parametrize("url", ["threadqa:hunter2@{place}", "threadqa@{place}?password=hunter2"])
def test_a_wrong_password_is_reported_without_showing_it(postgres_url, url):
    with pytest.raises(ThreadQAError, match="password authentication failed") as raised:
        Database(Settings(database_url="postgres://" + url.format(place=postgres_url.partition("@")[2])))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("url", ["hunter2", "sqlite://", "redis://:hunter2@"])
def test_an_unusable_url_is_explained(url):
    with pytest.raises(ThreadQAError, match="DATABASE_URL") as raised:
        Database(Settings(database_url=url))
    assert "hunter2" not in str(raised.value)


def test_a_file_that_is_not_a_database_is_left_alone(tmp_path):
    (tmp_path / "threadqa.db").write_text("Dear diary, " * 50)
    with pytest.raises(ThreadQAError, match="not a database"):
        Database(Settings(home=tmp_path))
    assert (tmp_path / "threadqa.db").read_text() == "Dear diary, " * 50


@pytest.mark.parametrize("made_by_hand", [False, True])
def test_the_data_folder_is_private(settings, made_by_hand):
    if made_by_hand:
        settings.home.mkdir(mode=0o755)
    with closing(Database(settings)):
        assert {mode(file) for file in settings.home.iterdir()} == {0o600}
    assert mode(settings.home) == 0o700


def test_a_folder_with_other_files_keeps_its_permissions(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "notes.txt").touch()
    Database(Settings(home=tmp_path)).close()
    assert (mode(tmp_path), mode(tmp_path / "threadqa.db")) == (0o755, 0o600)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)
