import pytest

from qa_core.store.conversations import TurnRow
from qa_core.store.knowledge import CollectionRow
from tests.bot.slack.help_desk import HARASSMENT, UNKNOWN, VPN, WIFI
from tests.slack_standin import pings_of, text_of

pytestmark = pytest.mark.usefixtures("help_desk")


@pytest.fixture
def owned(kb, help_desk):
    with kb.database.write() as session:
        session.get(CollectionRow, "general").owners = ["UADMIN"]


def test_ask_a_person_tags_the_channels_owners_once_and_steps_back(owned, slack, configure, votes):
    configure("CHELP", owners=["UBOB", "S0123ABCD"])
    question = slack.mention("UANN", "CHELP", VPN)
    [reply] = slack.replies(question)
    slack.click("UANN", reply, "Ask a person")
    slack.click("UANN", reply, "Ask a person")
    slack.say("UANN", "CHELP", WIFI, question["ts"])

    _, call = slack.replies(question)
    assert pings_of(call) == {"@UBOB", "!subteam^S0123ABCD"}
    assert "already" in text_of(slack.whispers("UANN")[0])
    assert votes() == {("UANN", 0, "down")}


def test_without_channel_owners_the_collections_are_tagged(owned, slack):
    question = slack.mention("UANN", "CHELP", UNKNOWN)
    slack.click("UANN", slack.replies(question)[0], "Ask a person")

    assert pings_of(slack.replies(question)[1]) == {"@UADMIN"}


def test_without_any_owner_it_says_so(slack):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", UNKNOWN))
    slack.click("UANN", reply, "Ask a person")

    assert "Nobody has been named" in text_of(slack.whispers("UANN")[0])


def test_a_miss_can_tag_the_owners_once_a_thread(slack, configure):
    configure("CHELP", owners=["UBOB"], tag_on_miss=True)
    question = slack.mention("UANN", "CHELP", VPN)
    for _ in range(2):
        slack.mention("UANN", "CHELP", UNKNOWN, question["ts"])

    assert [pings_of(reply) for reply in slack.replies(question)] == [set(), {"@UBOB"}, set()]


def test_a_question_edited_into_a_miss_can_still_go_to_a_person(slack, configure):
    configure("CHELP", owners=["UBOB"], tag_on_miss=True)
    question = slack.mention("UANN", "CHELP", VPN)
    slack.edit(question, UNKNOWN)
    slack.click("UANN", slack.replies(question)[0], "Ask a person")

    assert [pings_of(reply) for reply in slack.replies(question)] == [set(), {"@UBOB"}]


def test_a_direct_question_is_passed_on_only_with_consent(owned, slack, stored):
    dm, owners_dm = slack.dm("UANN"), slack.dm("UADMIN")
    slack.say("UANN", dm, UNKNOWN)
    [reply] = slack.posts(dm)
    slack.click("UANN", reply, "Ask a person")
    slack.click("UANN", slack.whispers("UANN")[-1], "Keep it private")
    assert slack.posts(owners_dm) == []
    assert stored(TurnRow)[0].private

    slack.click("UANN", reply, "Ask a person")
    confirmation = slack.whispers("UANN")[-1]
    for _ in range(2):
        slack.click("UANN", dict(confirmation), "Pass it on")
    [passed] = slack.posts(owners_dm)
    assert UNKNOWN in text_of(passed)
    assert "<@UANN>" in text_of(passed)
    assert not stored(TurnRow)[0].private


def test_an_always_a_person_entry_names_its_contact_who_alone_hears_of_it(owned, slack, stored, votes):
    dm = slack.dm("UANN")
    slack.say("UANN", dm, HARASSMENT)
    [reply] = slack.posts(dm)
    assert "in confidence" in text_of(reply)
    assert "talk to <@UBOB>" in text_of(reply)

    slack.click("UANN", reply, "Ask a person")
    slack.click("UANN", slack.whispers("UANN")[-1], "Pass it on")
    assert (len(slack.posts(slack.dm("UBOB"))), slack.posts(slack.dm("UADMIN"))) == (1, [])
    assert stored(TurnRow)[0].private
    assert votes() == set()
