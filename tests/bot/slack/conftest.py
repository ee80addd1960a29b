from contextlib import ExitStack
from dataclasses import replace

import pytest
from sqlalchemy import select

from bot.slack.delivery import attempts, workers
from bot.slack.manifest import EVENTS_PATH
from bot.slack.server import Bot
from bot.slack.settings import SlackSettings
from qa_core import pipeline
from qa_core.curation.channels import update_channel
from qa_core.store.conversations import VoteRow
from tests.bot.slack.help_desk import ENTRIES, HANDBOOK
from tests.slack_standin import Slack


@pytest.fixture
def transport():
    return "socket"


@pytest.fixture
def tls():
    return None


@pytest.fixture
def workspace(monkeypatch, transport, tls):
    """The stand-in, peopled, with the environment pointing at it. A malformed call fails the test."""
    with Slack(tls) as slack:
        slack.deadline = 60  # deadlines are for the benchmarks
        slack.add_user("UANN")
        slack.add_user("UBOB")
        slack.add_user("UADMIN", admin=True)
        slack.add_user("UGUEST", guest=True)
        slack.add_user("UOUTSIDE", team="TOTHER")
        slack.add_channel("CHELP", ["UANN", "UBOB", "UADMIN"])
        slack.add_channel("CHR", ["UBOB", "UADMIN"], private=True)
        for name in ("SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET", "PORT"):
            monkeypatch.delenv(name, raising=False)
        for name, value in slack.environment(transport).items():
            monkeypatch.setenv(name, value)
        yield slack
    assert slack.mistakes == []


@pytest.fixture
def start_bot(workspace, kb, transport, monkeypatch):
    """Starts the real bot. From then on, each action in the workspace returns when the queue is empty."""
    monkeypatch.setattr(attempts, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(workers, "POLL_SECONDS", 0.05)
    with ExitStack() as running:

        def start(answering=True):
            bot = running.enter_context(Bot(kb, SlackSettings()))
            if transport == "http":
                workspace.request_url = bot.http.url + EVENTS_PATH
            if answering:
                bot.start_answering()
                workspace.settle = lambda: workspace.wait_for(lambda: bot.services.queue.depth() == 0)
            return bot

        yield start


@pytest.fixture
def slack(workspace, start_bot):
    start_bot()
    return workspace


@pytest.fixture
def help_desk(kb, add_knowledge):
    add_knowledge(kb, ENTRIES, [HANDBOOK])


@pytest.fixture
def configure(kb):
    def configure(channel, **behaviour):
        with kb.database.write() as session:
            update_channel(session, channel, **behaviour)

    return configure


@pytest.fixture
def stored(kb):
    def stored(table):
        with kb.database.read() as session:
            return session.scalars(select(table)).all()

    return stored


@pytest.fixture
def votes(stored):
    return lambda: {(vote.user, vote.rank, vote.verdict) for vote in stored(VoteRow)}


@pytest.fixture
def unsure(kb, monkeypatch):
    """The real candidates, offered as suggestions: where the engine draws that line is not under test here."""
    real = pipeline.answer

    def answer(*arguments):
        return replace(real(*arguments), kind="suggest", suggestions=3)

    monkeypatch.setattr(pipeline, "answer", answer)
