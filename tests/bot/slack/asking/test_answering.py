import pytest

from qa_core.content import FaqEntry
from qa_core.store.conversations import TurnRow
from tests.bot.slack.help_desk import LEAVE, UNKNOWN, VPN, VPN_ANSWER, WIFI, WIFI_ANSWER
from tests.slack_standin import BOT, labels_of, pings_of, text_of
from tests.slack_standin.reading import nodes

pytestmark = pytest.mark.usefixtures("help_desk")


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_a_mention_gets_one_reply_in_its_thread_however_often_slack_sends_it(slack):
    question = slack.mention("UANN", "CHELP", VPN)
    sent = [event for event in slack.events if event["event"].get("user") == "UANN"]
    assert {event["event"]["type"] for event in sent} == {"app_mention", "message"}
    slack.finish([slack.send("events_api", event) for event in sent])

    [reply] = slack.posts("CHELP")
    assert reply["thread_ts"] == question["ts"]
    assert VPN_ANSWER in text_of(reply)
    assert labels_of(reply)[-3:] == ["Helpful", "Not helpful", "Ask a person"]


def test_a_document_answer_has_its_span_in_bold_and_names_its_source(slack):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", LEAVE))

    [bold] = [node["text"] for node in nodes(reply["blocks"]) if node.get("style") == {"bold": True}]
    assert "sixteen" in bold
    assert "<https://wiki.example/handbook#leave|Staff handbook › Parental leave, page 12>" in text_of(reply)
    assert {"type": "link", "url": "https://hr.example/form", "text": "leave form"} in nodes(reply["blocks"])


def test_a_follow_up_needs_no_mention_and_shows_how_it_was_understood(slack):
    question = slack.mention("UANN", "CHELP", LEAVE)
    slack.say("UANN", "CHELP", "what about contractors?", question["ts"])

    understood = text_of(slack.replies(question)[1]).splitlines()[0]
    assert understood.startswith("Understood as:")
    assert "parental" in understood


def test_direct_messages_are_answered_in_line_and_follow_on_until_the_topic_changes(slack, stored):
    dm = slack.dm("UANN")
    for text in (LEAVE, "what about contractors?", "thanks!", WIFI):
        slack.say("UANN", dm, text)

    _, follow_up, wifi = slack.posts(dm)
    assert "Understood as:" in text_of(follow_up)
    assert WIFI_ANSWER in text_of(wifi)
    assert "thread_ts" not in wifi
    first, second, third = sorted(stored(TurnRow), key=lambda turn: turn.id)
    assert first.thread == second.thread != third.thread
    assert first.private


def test_a_thread_under_an_older_direct_answer_continues_that_one(slack):
    dm = slack.dm("UANN")
    slack.say("UANN", dm, LEAVE)
    slack.say("UANN", dm, WIFI)
    [reply] = slack.replies(slack.say("UANN", dm, "what about contractors?", slack.posts(dm)[0]["ts"]))

    assert "parental" in text_of(reply).splitlines()[0]


def test_a_miss_is_admitted(slack):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", UNKNOWN))

    assert "I don't know" in text_of(reply)
    assert labels_of(reply) == ["Ask a person"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [("", "in words"), (":tada: 🎉", "in words"), ("why " * 2000, "4,000")],
    ids=["empty", "emoji", "huge"],
)
def test_a_question_that_cannot_be_asked_gets_advice(slack, text, advice):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", text))

    assert advice in text_of(reply)


def test_editing_a_question_updates_its_reply(slack, stored):
    question = slack.mention("UANN", "CHELP", VPN)
    slack.edit(question, f"<@{BOT}> {WIFI}")

    [reply] = slack.posts("CHELP")
    assert WIFI_ANSWER in text_of(reply)
    assert len(slack.calls_to("chat.update")) == 1
    assert [turn.question for turn in stored(TurnRow)] == [WIFI]


def test_a_mention_added_by_an_edit_is_answered(slack):
    message = slack.say("UANN", "CHELP", VPN)
    slack.edit(message, f"{VPN} <@{BOT}>")

    assert len(slack.replies(message)) == 1


@pytest.mark.parametrize("channel", ["CHELP", "DUANN"])
def test_deleting_a_question_removes_its_reply_text_and_votes(slack, stored, votes, channel):
    slack.dm("UANN")
    question = slack.mention("UANN", channel, VPN)
    slack.react("UANN", slack.posts(channel)[0], "+1")
    assert votes()
    slack.delete(question)

    assert (slack.posts(channel), stored(TurnRow), votes()) == ([], [], set())


def test_a_question_whose_deletion_arrived_first_is_not_answered(slack, stored):
    question = slack.add_message("CHELP", user="UANN", text=f"<@{BOT}> {VPN}")
    slack.delete(question)
    slack.finish(slack.announce(question))

    assert (slack.posts("CHELP"), stored(TurnRow)) == ([], [])


def test_refused_blocks_fall_back_to_plain_text(slack):
    slack.fail("chat.postMessage", "invalid_blocks")
    [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))

    assert not reply["blocks"]
    assert VPN_ANSWER in reply["text"]
    assert "https://wiki.example/vpn" in reply["text"]


def test_stored_text_pings_nobody(kb, add_knowledge, slack):
    loud = "<!channel> @here <@UBOB> <!subteam^S1234567>"
    add_knowledge(
        kb,
        [
            FaqEntry(
                "fire",
                (f"Where is the fire exit? {loud}", "Where is the fire exit?"),
                f"Left. {loud}",
                link="https://a.example/><!here>",
            )
        ],
    )
    [reply] = slack.replies(slack.mention("UANN", "CHELP", "Where is the fire exit?"))

    assert loud in text_of(reply)
    assert pings_of(reply) == set()
