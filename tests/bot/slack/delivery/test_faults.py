"""Whatever goes wrong, an acknowledged question gets exactly one reply."""

import logging
import threading

import pytest
from sqlalchemy import event, update
from sqlalchemy.exc import OperationalError

from bot.slack.delivery import attempts
from bot.slack.delivery.jobs import JobRow
from qa_core import pipeline
from tests.bot.slack.help_desk import PRINTER, PRINTER_ANSWER, VPN, VPN_ANSWER, WIFI, WIFI_ANSWER
from tests.slack_standin import BOT, text_of

pytestmark = pytest.mark.usefixtures("help_desk")


def test_a_question_is_stored_before_it_is_acknowledged_and_answered_in_order(workspace, start_bot, stored):
    bot = start_bot(answering=False)
    question = workspace.mention("UANN", "CHELP", VPN)
    for text in (WIFI, PRINTER):
        workspace.say("UANN", "CHELP", text, question["ts"])
    assert len(stored(JobRow)) == 3

    bot.start_answering()
    workspace.wait_for(lambda: bot.services.queue.depth() == 0)
    for reply, answer in zip(workspace.replies(question), (VPN_ANSWER, WIFI_ANSWER, PRINTER_ANSWER), strict=True):
        assert answer in text_of(reply)
    assert [job.payload for job in stored(JobRow)] == [None] * 3


def test_slack_failing_before_or_after_it_posts_leaves_one_reply(slack):
    for faults in (["lost"], [500, 503], ["fatal_error"], ["invalid_blocks", "lost"]):
        for channel in ("CHELP", slack.dm("UANN")):
            before = len(slack.posts(channel))
            for fault in faults:
                slack.fail("chat.postMessage", fault)
            slack.mention("UANN", channel, VPN)

            [reply] = slack.posts(channel)[before:]
            assert VPN_ANSWER in reply["text"]


def test_a_rate_limited_channel_waits_while_others_are_served(workspace, start_bot, stored):
    start_bot()
    workspace.settle = lambda: None
    workspace.fail("chat.postMessage", 429, when=lambda call: call["channel"] == "CHELP", retry_after=600)
    for _ in range(2):
        workspace.mention("UANN", "CHELP", VPN)
        workspace.wait_for(lambda: all(job.due_at > job.queued_at + 300 for job in stored(JobRow)))
    elsewhere = workspace.mention("UBOB", "CHR", VPN)

    workspace.wait_for(lambda: workspace.replies(elsewhere))
    assert [call["channel"] for call in workspace.calls_to("chat.postMessage")] == ["CHELP", "CHR"]


def test_after_a_rate_limit_it_posts_without_a_look_up(slack):
    slack.fail("chat.postMessage", 429, retry_after=0)

    assert len(slack.replies(slack.mention("UANN", "CHELP", VPN))) == 1
    assert slack.calls_to("conversations.replies") == []


def test_a_message_that_always_fails_gets_an_apology_and_stays_out_of_the_log(slack, monkeypatch, caplog):
    def answer(question, *rest, real=pipeline.answer):
        if "poison" in question:
            raise ValueError(question)
        return real(question, *rest)

    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(pipeline, "answer", answer)
    question = slack.mention("UANN", "CHELP", "Is this poison?")
    slack.mention("UANN", "CHELP", VPN, question["ts"])

    apology, reply = slack.replies(question)
    assert "Sorry" in text_of(apology)
    assert VPN_ANSWER in text_of(reply)
    assert "ValueError" in caplog.text
    assert "poison" not in caplog.text
    assert "xoxb" not in caplog.text


def test_a_reply_that_slack_never_takes_is_given_up(slack, monkeypatch):
    monkeypatch.setattr(attempts, "OUTAGE_SECONDS", 0)
    slack.fail("chat.postMessage", 500, times=1000, when=lambda call: VPN_ANSWER in call["text"])

    [apology] = slack.replies(slack.mention("UANN", "CHELP", VPN))
    assert "Sorry" in text_of(apology)


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_what_cannot_be_stored_is_not_acknowledged_and_a_full_disk_loses_nothing(slack, kb):
    full_for = ["INSERT INTO slack_jobs"] * 2 + ["INSERT INTO turns", "INSERT INTO slack_replies"]

    @event.listens_for(kb.database.engine, "before_cursor_execute")
    def fill_disk(_connection, _cursor, statement, *_):
        if full_for and statement.startswith(full_for[0]):
            raise OperationalError(full_for.pop(0), None, OSError("database or disk is full"))

    slack.deadline, slack.retry_delays = 0.5, [0] * 100
    slack.say("UANN", slack.dm("UANN"), VPN)

    assert len(slack.posts("DUANN")) == 1
    assert slack.missed_acks >= 2
    assert full_for == []


def test_a_vote_on_a_reply_that_is_not_yet_recorded_waits_for_it(workspace, start_bot, kb, stored, votes):
    start_bot()
    settle, workspace.settle = workspace.settle, lambda: None
    workspace.fail("chat.postMessage", "lost")
    workspace.fail("conversations.replies", 500, times=1000)
    question = workspace.say("UANN", "CHELP", f"<@{BOT}> {VPN}")
    [reply] = workspace.wait_for(lambda: workspace.replies(question))
    workspace.react("UANN", reply, "+1")
    workspace.wait_for(lambda: any(job.kind == "reaction" and job.due_at and not job.worker for job in stored(JobRow)))

    workspace.recover()
    with kb.database.write() as session:
        session.execute(update(JobRow).where(JobRow.worker.is_(None)).values(due_at=0))
    settle()
    assert votes() == {("UANN", 0, "up")}


@pytest.mark.parametrize("by", ["reaction", "button"])
def test_a_vote_counts_when_its_reply_is_recorded_just_after_it_was_looked_for(
    workspace, start_bot, monkeypatch, votes, by
):
    services = start_bot().services
    settle, workspace.settle = workspace.settle, lambda: None
    workspace.fail("chat.postMessage", slow_response := threading.Event())
    workspace.say("UANN", workspace.dm("UANN"), VPN)
    [reply] = workspace.wait_for(lambda: workspace.posts("DUANN"))
    look_up = "at" if by == "reaction" else "to"
    real = getattr(services.replies, look_up)

    def overtaken(*key):
        found = real(*key)
        if threading.current_thread().name.startswith("worker"):
            slow_response.set()
            workspace.wait_for(lambda: services.queue.depth() == 1)
        return found

    monkeypatch.setattr(services.replies, look_up, overtaken)
    if by == "reaction":
        workspace.react("UANN", reply, "+1")
    else:
        workspace.click("UANN", reply, "Helpful")
    settle()
    assert votes() == {("UANN", 0, "up")}
