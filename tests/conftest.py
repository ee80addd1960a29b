import os

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from qa_core import KnowledgeBase, Settings
from qa_core.documents.passages import split_passages
from qa_core.store.changes import mark_changed
from qa_core.store.knowledge import DocumentRow, EntryRow, ensure_collection

pytest_plugins = ["tests.postgres", "tests.stalls"]

# Where the models are, and how many cores they may use, is up to whoever runs the tests.
KEPT = ("THREADQA_CACHE", "THREADQA_THREADS", "THREADQA_ENCODER", "THREADQA_RERANKER", "THREADQA_READER")


@pytest.fixture(scope="session", autouse=True)
def no_real_deployment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("THREADQA_", "SLACK_", "DATABASE_URL")) and name not in KEPT:
                patch.delenv(name)
        patch.setenv("THREADQA_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def settings(tmp_path, monkeypatch, request):
    if "database_url" in request.fixturenames:
        monkeypatch.setenv("DATABASE_URL", request.getfixturevalue("database_url"))
    monkeypatch.setenv("THREADQA_HOME", str(tmp_path / "home"))
    return Settings()


@pytest.fixture
def kb(settings):
    with KnowledgeBase(settings) as knowledge:
        yield knowledge


@pytest.fixture
def run(settings):
    def run(*arguments, input=None):
        return CliRunner().invoke(app, [str(argument) for argument in arguments], input=input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def add_knowledge():
    def add_knowledge(kb, entries=(), documents=(), collection="general"):
        with kb.database.write() as session:
            ensure_collection(session, collection)
            for entry in entries:
                row = EntryRow(collection=collection)
                row.entry = entry
                session.add(row)
            for document in documents:
                page = DocumentRow(key=document.id, title=document.title, collection=collection)
                page.replace_passages(split_passages(document))
                session.add(page)
            mark_changed(session, "faq", "documents")

    return add_knowledge
