import json

import pytest

from qa_core.content import FaqEntry
from qa_core.store.conversations import TurnRow
from qa_core.store.knowledge import CollectionRow
from tests.bot.slack.help_desk import VPN, VPN_ANSWER
from tests.slack_standin import text_of

SALARY, SECRET = "What are the salary bands?", "Band C is 91,000"
PARKING, PARKING_ANSWER = "Where can visitors park?", "behind the depot"


@pytest.fixture(autouse=True)
def change(kb, add_knowledge, help_desk):
    def change(name, **fields):
        with kb.database.write() as session:
            for field, value in fields.items():
                setattr(session.get(CollectionRow, name), field, value)

    add_knowledge(kb, [FaqEntry("bands", (SALARY, "Confidential pay grades"), SECRET)], collection="hr")
    add_knowledge(kb, [FaqEntry("parking", (PARKING,), f"Park {PARKING_ANSWER}.")], collection="visitors")
    change("hr", restricted=True, channels=["CHR"])
    return change


def everything_sent(slack):
    return json.dumps([slack.calls, slack.ephemerals])


def ask_directly(slack, user, text):
    slack.say(user, slack.dm(user), text)
    return text_of(slack.posts(slack.dm(user))[-1])


def test_a_restricted_collection_answers_in_its_channel_and_privately_to_its_members(slack, stored):
    assert SECRET in text_of(slack.replies(slack.mention("UBOB", "CHR", SALARY))[0])
    assert SECRET in ask_directly(slack, "UBOB", SALARY)
    slack.command("UBOB", "CHELP", SALARY)
    assert SECRET in text_of(slack.whispers("UBOB")[0])
    assert all(turn.private for turn in stored(TurnRow))


def test_it_reaches_nothing_elsewhere_even_when_a_member_asks(unsure, slack):
    [reply] = slack.replies(slack.mention("UBOB", "CHELP", "confidential pay grades?"))
    slack.click("UBOB", reply, "Show")
    slack.click("UBOB", reply, "Not helpful")
    ask_directly(slack, "UANN", "confidential pay grades?")
    slack.command("UANN", "CHELP", "confidential pay grades?")

    assert SECRET not in everything_sent(slack)
    assert SALARY not in everything_sent(slack)


def test_a_restricted_answer_cannot_be_shared_elsewhere(slack):
    slack.command("UBOB", "CHELP", SALARY)
    slack.click("UBOB", slack.whispers("UBOB")[0], "Share with the channel")

    assert slack.posts("CHELP") == []
    assert "cannot share" in text_of(slack.whispers("UBOB")[1])


def test_leaving_the_channel_ends_access_even_through_old_buttons(unsure, slack):
    ask_directly(slack, "UBOB", SALARY)
    slack.leave("UBOB", "CHR")
    slack.click("UBOB", slack.posts("DUBOB")[0], "Show")

    assert SALARY not in ask_directly(slack, "UBOB", SALARY)
    assert SECRET not in everything_sent(slack)


@pytest.mark.parametrize("outsider", ["UGUEST", "UOUTSIDE"])
def test_outsiders_get_only_what_is_opened_to_them(slack, change, configure, outsider):
    slack.join(outsider, "CHELP")
    assert "no answers that I can share" in ask_directly(slack, outsider, PARKING)

    change("visitors", open_to_guests=True)
    assert PARKING_ANSWER in ask_directly(slack, outsider, PARKING)
    assert PARKING_ANSWER in text_of(slack.replies(slack.mention(outsider, "CHELP", PARKING))[0])
    configure("CHELP", open_to_guests=True)
    slack.mention(outsider, "CHELP", VPN)
    ask_directly(slack, outsider, VPN)
    assert VPN_ANSWER not in everything_sent(slack)


@pytest.mark.parametrize("mixed", [{"members": ["UANN", "UGUEST"]}, {"members": ["UANN"], "shared": True}])
def test_among_outsiders_a_member_is_answered_privately_until_the_channel_is_opened(slack, configure, mixed):
    slack.add_channel("CMIXED", **mixed)
    question = slack.mention("UANN", "CMIXED", VPN)

    assert slack.posts("CMIXED") == []
    assert VPN_ANSWER in text_of(slack.posts("DUANN")[0])
    assert "direct message" in text_of(slack.whispers("UANN")[0])
    slack.delete(question)
    assert slack.posts("DUANN") == []

    configure("CMIXED", open_to_guests=True)
    assert VPN_ANSWER in text_of(slack.replies(slack.mention("UANN", "CMIXED", VPN))[0])


@pytest.mark.parametrize(
    "arrive", [lambda slack: slack.join("UGUEST", "CHELP"), lambda slack: slack.change_user("UBOB", is_restricted=True)]
)
def test_a_new_guest_counts_at_once(slack, arrive):
    slack.mention("UANN", "CHELP", VPN)
    arrive(slack)

    assert slack.replies(slack.mention("UANN", "CHELP", VPN)) == []
    assert len(slack.posts("DUANN")) == 1


def test_a_member_who_has_left_the_company_is_no_guest(slack):
    slack.change_user("UBOB", deleted=True)

    assert len(slack.replies(slack.mention("UANN", "CHELP", VPN))) == 1


def test_one_guest_is_found_in_a_large_channel_without_asking_about_each_member(slack):
    members = [slack.add_user(f"UM{number:04}") for number in range(450)]
    slack.add_channel("CALL", [*members, "UANN", slack.add_user("UZLAST", guest=True)])

    assert slack.replies(slack.mention("UANN", "CALL", VPN)) == []
    assert len(slack.calls_to("users.info")) == 1


@pytest.mark.parametrize("method", ["users.info", "conversations.members"])
def test_a_refused_look_up_denies(slack, method):
    slack.fail(method, "missing_scope", times=100)
    slack.mention("UBOB", "CHR", SALARY)
    ask_directly(slack, "UBOB", SALARY)

    assert SECRET not in everything_sent(slack)


def test_a_look_up_that_fails_in_passing_is_tried_again(slack):
    slack.fail("conversations.members", 503)

    assert SECRET in ask_directly(slack, "UBOB", SALARY)


def test_a_reply_stored_by_an_earlier_try_is_dropped_if_access_has_narrowed(slack, change):
    slack.fail("chat.postMessage", 500, when=lambda _: change("hr", channels=[]) is None)
    [reply] = slack.replies(slack.mention("UBOB", "CHR", SALARY))

    assert SECRET not in text_of(reply)
