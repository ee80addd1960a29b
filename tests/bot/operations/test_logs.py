import json
import logging
import sqlite3

import pytest
from sqlalchemy.exc import OperationalError

from bot.operations.logs import configure_logging

QUESTION = "is my manager being fired"

ours, library = logging.getLogger("bot.slack.example"), logging.getLogger("slack_bolt.App")


@pytest.fixture
def configure(monkeypatch):
    def configure(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"THREADQA_LOG_{name.upper()}", value)
        configure_logging()

    monkeypatch.setattr(logging.root, "handlers", [])
    yield configure
    for name in ("bot", "qa_core"):
        logging.getLogger(name).setLevel(logging.NOTSET)
    logging.root.setLevel(logging.WARNING)


def fail(log, error):
    try:
        raise error
    except Exception:
        log.exception("It failed")


def test_each_record_is_a_line_of_json(configure, capsys):
    configure()
    ours.debug("Hidden")
    ours.info("Listening on %s", "http://127.0.0.1:3000\nforged")
    record = json.loads(capsys.readouterr().err)
    assert record.pop("time").endswith("+00:00")
    assert record == {"level": "info", "logger": ours.name, "message": "Listening on http://127.0.0.1:3000\nforged"}


def test_questions_stay_out_even_when_debugging(configure, capsys):
    configure(level="DEBUG", format="text")
    ours.debug("Shown")
    library.debug(f"Received {QUESTION}")
    library.warning(f"Unhandled request ({{'text': '{QUESTION}'}})")
    library.error(f"Failed to run a listener: {QUESTION}")
    fail(ours, KeyError(QUESTION))
    fail(library, OperationalError("INSERT", [QUESTION], sqlite3.OperationalError("database or disk is full")))
    fail(ours, PermissionError(13, "Permission denied"))
    log = capsys.readouterr().err
    assert QUESTION not in log
    for clue in ("Shown", "Unhandled request", "KeyError", "in fail", "disk is full", "Permission denied"):
        assert clue in log


@pytest.mark.parametrize(
    "secret",
    [
        "xoxb-12-hunter2",
        "xapp-1-A1-hunter2",
        "xoxe.xoxb-1-hunter2",
        "postgres://me:p@hunter2@db/name",
        "postgres://db/name?password=hunter2",
        "wss://wss.example/link/?ticket=hunter2&app_id=1",
        "https://hooks.slack.com/commands/T1/2/hunter2",
    ],
)
def test_text_can_be_asked_for_but_secrets_never_show(configure, capsys, secret):
    configure(text="true")
    library.warning(f"Failed: {secret}")
    fail(ours, ValueError(f"{QUESTION} {secret}"))
    log = capsys.readouterr().err
    assert (QUESTION in log, "hunter2" in log, log.count("[secret]")) == (True, False, 2)
