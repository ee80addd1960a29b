"""The real `serve`, started as a host would start it."""

import os
import re
import shutil
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

from qa_core import KnowledgeBase, Settings
from tests.slack_standin import Slack, text_of
from tests.slack_standin.process import BotProcess
from tests.storage.team import ROOT, WIFI, import_records

PROGRAMS = Path(sys.executable).parent


@pytest.fixture
def slack():
    with Slack() as slack:
        slack.deadline = 60
        slack.add_user("UANN")
        slack.add_channel("CHELP", ["UANN"])
        yield slack


def ask(slack, question):
    message = slack.mention("UANN", "CHELP", question)
    slack.wait_for(lambda: slack.replies(message))
    return text_of(slack.replies(message)[0])


def metrics_of(bot):
    with urlopen(re.search(r"http://\S+/metrics", bot.log)[0]) as response:
        return response.read().decode()


@pytest.mark.parametrize(("process", "transport"), [("worker", "socket"), ("web", "http")])
def test_the_procfile_runs_under_honcho(slack, kb, process, transport):
    import_records(kb)
    environment = {
        "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        "PORT": "0",
        "THREADQA_METRICS_PORT": "0",
        "THREADQA_LOG_LEVEL": "debug",
    }
    # A developer's own .env may hold real tokens.
    honcho = [PROGRAMS / "honcho", "--app-root", ROOT, "--env", os.devnull, "start", process]
    bot = BotProcess(slack, environment, transport, command=honcho)
    try:
        bot.wait_until_ready()
        assert WIFI in ask(slack, "How do I join the guest wifi?")
        urlopen(f"{bot.url}/healthz").close()
        with pytest.raises(HTTPError, match="404"):
            urlopen(f"{bot.url}/metrics")
        # Slack has the reply a moment before the bot counts it.
        slack.wait_for(lambda: 'threadqa_replies_total{kind="answer"} 1.0' in metrics_of(bot))
    finally:
        bot.terminate()
    assert f"{process}.1 stopped (rc=0)" in bot.log
    secrets = [value for name, value in slack.environment(transport).items() if name.endswith(("TOKEN", "SECRET"))]
    assert [words for words in ("guest wifi", *secrets) if words in bot.log] == []


def test_serve_connects_only_to_slack_and_the_database(slack, postgres_url, tmp_path):
    """Watched from the kernel's side, which also sees name look-ups and what compiled libraries do."""
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("strace is not installed.")
    with KnowledgeBase(Settings(database_url=postgres_url)) as kb:
        import_records(kb)
    trace = tmp_path / "trace"
    strace = ["strace", "-Df", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-s0", "-o", trace]
    environment = {"DATABASE_URL": postgres_url}
    with BotProcess(slack, environment, command=[*strace, PROGRAMS / "threadqa", "serve"]) as bot:
        bot.wait_until_ready()
        assert WIFI in ask(slack, "How do I join the guest wifi?")
        assert "25 days" in ask(slack, "How many days of paid leave do staff get?")
        assert bot.terminate() == 0

    reached = set(re.findall(r'sa_family=AF_INET6?, sin6?_port=htons\((\d+)\), [^"]*"([^"]*)"', trace.read_text()))
    assert reached == {(str(urlsplit(url).port), "127.0.0.1") for url in (slack.url, postgres_url)}
