import pytest

from qa_core.store.conversations import TurnRow
from tests.bot.slack.help_desk import LEAVE, VPN, VPN_ANSWER
from tests.slack_standin import text_of

pytestmark = pytest.mark.usefixtures("help_desk")


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_the_command_answers_privately(slack, stored):
    slack.command("UANN", "CHELP", VPN)

    [reply] = slack.whispers("UANN")
    assert VPN_ANSWER in text_of(reply)
    assert slack.posts("CHELP") == []
    assert stored(TurnRow)[0].private


def test_a_shared_answer_is_posted_once_and_takes_votes_and_follow_ups(slack, stored, votes):
    slack.command("UANN", "CHELP", LEAVE)
    reply = slack.whispers("UANN")[0]
    for _ in range(2):
        slack.click("UANN", dict(reply), "Share with the channel")

    [shared] = slack.posts("CHELP")
    assert LEAVE in text_of(shared)
    assert not stored(TurnRow)[0].private
    slack.react("UBOB", shared, "+1")
    assert votes() == {("UBOB", 0, "up")}
    slack.say("UANN", "CHELP", "what about contractors?", shared["ts"])
    assert "Understood as" in text_of(slack.replies(shared)[0])


def test_its_prompts_stay_private(slack):
    slack.command("UANN", "CHELP", VPN)
    slack.click("UANN", slack.whispers("UANN")[0], "On a Mac")

    assert "Tunnelblick" in text_of(slack.whispers("UANN")[1])
    assert slack.posts("CHELP") == []


@pytest.mark.parametrize("private", [False, True])
def test_it_works_where_the_bot_is_absent_but_cannot_share_there(slack, private):
    slack.add_channel("CAWAY", ["UANN"], private=private, with_bot=False)
    slack.command("UANN", "CAWAY", VPN)
    slack.click("UANN", slack.whispers("UANN")[0], "Share with the channel")

    reply, refusal = slack.whispers("UANN")
    assert VPN_ANSWER in text_of(reply)
    assert "not in this channel" in text_of(refusal)


def test_without_a_question_it_shows_how(slack):
    slack.command("UANN", "CHELP", "")

    assert "/ask how do I" in text_of(slack.whispers("UANN")[0])
