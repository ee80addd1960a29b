import json
import socket
import threading
from http.client import HTTPConnection

import jsonschema
import pytest

from bot.operations import logs
from bot.slack.delivery.jobs import JobRow
from bot.slack.manifest import BOT_EVENTS, BOT_SCOPES
from bot.slack.transports.http import LARGEST_REQUEST
from qa_core import Settings
from tests.bot.slack.help_desk import VPN, WIFI
from tests.slack_standin import text_of
from tests.slack_standin.delivering import EVENT_SCOPES
from tests.slack_standin.process import BotProcess
from tests.slack_standin.web_api import METHODS, REFERENCE


@pytest.fixture(autouse=True)
def keep_pytests_logging(monkeypatch):
    monkeypatch.setattr(logs, "configure_logging", lambda: None)


def fetch(url, path, body=None, headers=None):
    connection = HTTPConnection(url.removeprefix("http://"))
    connection.request("POST" if body else "GET", path, body, headers or {})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


@pytest.mark.parametrize("options", [[], ["--url", "https://qa.example/", "--name", "Help Desk"]])
def test_the_manifest_fits_the_official_schema(run, options):
    manifest = json.loads(run("manifest", *options).stdout)

    jsonschema.validate(manifest, json.loads((REFERENCE / "manifest.schema.json").read_text()))
    assert manifest["settings"]["socket_mode_enabled"] is not bool(options)
    assert manifest["settings"]["interactivity"].get("request_url") == (
        "https://qa.example/slack/events" if options else None
    )


def test_each_scope_serves_an_event_or_a_method_in_use():
    needed = {"commands"}.union(
        *(EVENT_SCOPES[event] for event in BOT_EVENTS), *(rules["scopes"] for rules in METHODS.values())
    )

    assert set(BOT_SCOPES) <= needed


@pytest.mark.parametrize("options", [["--url", "http://qa.example"], ["--name", "x" * 36]])
def test_a_manifest_that_slack_would_refuse_is_not_printed(run, options):
    result = run("manifest", *options)

    assert (result.exit_code, result.stdout) == (1, "")
    assert "Slack" in result.stderr


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("SLACK_BOT_TOKEN", "", "SLACK_BOT_TOKEN is not set"),
        ("SLACK_BOT_TOKEN", "xoxb-wrong", "refused SLACK_BOT_TOKEN (invalid_auth)"),
        ("SLACK_BOT_TOKEN", "“xoxb-wrong”", "SLACK_BOT_TOKEN is not valid"),
        ("SLACK_APP_TOKEN", "", "SLACK_SIGNING_SECRET"),
        ("SLACK_APP_TOKEN", "xapp-wrong", "connections:write"),
        ("PORT", "eighty", "PORT is not valid"),
    ],
)
def test_a_wrong_setting_is_named(workspace, run, monkeypatch, variable, value, advice):
    monkeypatch.setenv(variable, value)
    result = run("serve")

    assert result.exit_code == 1
    assert advice in result.stderr
    assert "-wrong" not in result.stderr


def test_a_port_in_use_is_named(workspace, run, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("PORT", str(taken.getsockname()[1]))
        assert "Cannot listen on" in run("serve").stderr


def test_an_empty_knowledge_base_says_so(slack):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))

    assert "knowledge base is empty" in text_of(reply)


@pytest.mark.parametrize("transport", ["http"])
def test_http_takes_only_signed_requests_and_reports_its_health(workspace, start_bot, stored):
    bot = start_bot(answering=False)
    assert fetch(bot.http.url, "/healthz") == (503, "loading the models\n")
    bot.start_answering()
    assert fetch(bot.http.url, "/healthz") == (200, "ok\n")
    assert workspace.send("events_api", {"type": "url_verification", "challenge": "c"}).result() == {"challenge": "c"}

    event = {"type": "message", "channel": "DUANN", "user": "UANN", "ts": "1.0", "text": VPN}
    json_type = {"Content-Type": "application/json"}
    assert (
        fetch(bot.http.url, "/slack/events", json.dumps({"type": "event_callback", "event": event}), json_type)[0]
        == 401
    )
    for body in ("{broken", '{"event": 3}', b"\xff"):
        assert fetch(bot.http.url, "/slack/events", body, json_type)[0] == 400
    assert fetch(bot.http.url, "/slack/events", " " * (LARGEST_REQUEST + 1), json_type)[0] == 413
    assert stored(JobRow) == []


def test_in_socket_mode_the_port_takes_no_events(workspace, start_bot, monkeypatch):
    monkeypatch.setenv("PORT", "0")
    bot = start_bot()

    workspace.wait_for(lambda: fetch(bot.http.url, "/healthz")[0] == 200)
    assert fetch(bot.http.url, "/slack/events", "{}")[0] == 404


@pytest.mark.parametrize("interruption", ["drop_sockets", "refresh_sockets"])
def test_the_socket_is_opened_again(help_desk, slack, interruption):
    slack.wait_for(lambda: slack.sockets)
    slack.fail("apps.connections.open", 503)
    getattr(slack, interruption)()

    assert len(slack.replies(slack.mention("UANN", "CHELP", VPN))) == 1


def test_sigterm_finishes_what_was_acknowledged(help_desk, workspace, stored):
    workspace.fail("chat.postMessage", slow_response := threading.Event())
    with BotProcess(workspace) as process:
        process.wait_until_ready()
        question = workspace.mention("UANN", "CHELP", VPN)
        workspace.say("UANN", "CHELP", WIFI, question["ts"])
        process.process.terminate()
        workspace.wait_for(lambda: not workspace.sockets)
        slow_response.set()
        assert process.terminate() == 0

    assert len(workspace.replies(question)) == 2
    assert [job.payload for job in stored(JobRow)] == [None, None]
    assert not any(secret in process.log for secret in ("VPN", "xoxb", "xapp", "Traceback"))


class TestOnPostgres:
    @pytest.fixture
    def settings(self, settings, postgres_url, monkeypatch):
        monkeypatch.setenv("DATABASE_URL", postgres_url)
        return Settings()

    def test_a_restart_in_the_middle_of_posting_is_ridden_out(self, help_desk, workspace, start_bot, postgres):
        bot = start_bot()
        settle, workspace.settle = workspace.settle, lambda: None
        workspace.fail("chat.postMessage", slow_response := threading.Event())
        question = workspace.mention("UANN", "CHELP", VPN)
        workspace.wait_for(lambda: workspace.replies(question))
        postgres.stop()
        try:
            slow_response.set()
            assert bot.find_fault() == "the database is out of reach"
        finally:
            postgres.start()
        workspace.say("UANN", "CHELP", WIFI, question["ts"])
        settle()

        assert len(workspace.replies(question)) == 2

    def test_two_replicas_answer_each_question_once(self, help_desk, workspace, start_bot):
        start_bot()
        start_bot()
        workspace.wait_for(lambda: len(workspace.sockets) == 2)
        settle, workspace.settle = workspace.settle, lambda: None
        questions = [workspace.mention("UANN", "CHELP", VPN) for _ in range(20)]
        settle()

        assert [len(workspace.replies(question)) for question in questions] == [1] * 20
