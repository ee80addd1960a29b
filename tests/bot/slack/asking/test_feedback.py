import pytest
from sqlalchemy import update

from qa_core.store.base import now
from qa_core.store.knowledge import EntryRow
from tests.bot.slack.help_desk import VPN, VPN_ANSWER, WIFI
from tests.slack_standin import BOT, labels_of, text_of

pytestmark = pytest.mark.usefixtures("help_desk")


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_buttons_vote_and_the_last_press_wins(slack, votes):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))
    slack.click("UANN", reply, "Not helpful")
    slack.click("UANN", reply, "Helpful")
    slack.click("UBOB", reply, "Not helpful")

    assert votes() == {("UANN", 0, "up"), ("UBOB", 0, "down")}
    assert VPN_ANSWER in text_of(reply)


def test_reactions_vote_until_they_are_removed(slack, votes):
    question = slack.mention("UANN", "CHELP", VPN)
    [reply] = slack.replies(question)
    slack.react("UANN", reply, "+1::skin-tone-4")
    slack.react("UBOB", reply, "-1")
    slack.react("UADMIN", reply, "eyes")
    slack.react("UADMIN", question, "+1")
    assert votes() == {("UANN", 0, "up"), ("UBOB", 0, "down")}

    slack.react("UANN", reply, "+1::skin-tone-4", remove=True)
    slack.react("UBOB", reply, "+1", remove=True)
    assert votes() == {("UBOB", 0, "down")}


def test_the_reactions_can_be_chosen(workspace, start_bot, votes, monkeypatch):
    monkeypatch.setenv("THREADQA_UP_REACTIONS", ":white_check_mark:, tada")
    start_bot()
    [reply] = workspace.replies(workspace.mention("UANN", "CHELP", VPN))
    workspace.react("UANN", reply, "white_check_mark")
    workspace.react("UBOB", reply, "+1")

    assert votes() == {("UANN", 0, "up")}


def test_not_helpful_offers_the_next_candidates_to_the_presser_alone(slack, kb, votes):
    question = slack.mention("UANN", "CHELP", WIFI)
    [reply] = slack.replies(question)
    slack.click("UANN", reply, "Not helpful")
    [offer] = slack.whispers("UANN")
    slack.click("UANN", offer, "Show")

    second = kb.stored_reply(f"CHELP:{question['ts']}").candidates[1]
    assert second.text[:15] in text_of(offer)
    assert votes() == {("UANN", 0, "down"), ("UANN", 1, "up")}
    assert slack.replies(question) == [reply]


def test_an_answer_can_be_flagged_out_of_date(slack, configure, votes):
    configure("CHELP", owners=["UBOB"])
    [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))
    slack.click("UANN", reply, "Not helpful")
    [offer] = slack.whispers("UANN")
    slack.click("UANN", offer, "It's out of date")
    slack.click("UANN", offer, "Ask a person")

    assert votes() == {("UANN", 0, "outdated")}


def test_the_askers_pick_replaces_the_suggestions_and_takes_the_reactions(unsure, slack, votes):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))
    assert labels_of(reply) == ["Show", "Show", "Show", "None of these", "Ask a person"]
    slack.click("UBOB", reply, "Show")
    assert VPN_ANSWER in text_of(slack.whispers("UBOB")[0])
    assert "Did you mean" in text_of(reply)

    slack.click("UANN", reply, "Show", nth=1)
    slack.react("UADMIN", reply, "-1")
    assert "Did you mean" not in text_of(reply)
    assert votes() == {("UBOB", 0, "up"), ("UANN", 1, "up"), ("UADMIN", 1, "down")}


def test_none_of_these_votes_against_each(unsure, slack, votes):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))
    slack.click("UANN", reply, "None of these")

    assert votes() == {("UANN", rank, "down") for rank in range(3)}


def test_a_suggestion_that_was_since_removed_is_not_shown(unsure, slack, kb, votes):
    [reply] = slack.replies(slack.mention("UANN", "CHELP", VPN))
    with kb.database.write() as session:
        session.execute(update(EntryRow).values(removed_at=now()))
    slack.click("UANN", reply, "Show")

    assert "no longer available" in text_of(slack.whispers("UANN")[0])
    assert VPN_ANSWER not in text_of(reply)
    assert votes() == set()


def test_a_button_from_before_an_edit_does_not_vote_on_the_new_answer(slack, votes):
    question = slack.mention("UANN", "CHELP", VPN)
    old = dict(slack.replies(question)[0])
    slack.edit(question, f"<@{BOT}> {WIFI}")
    slack.click("UANN", old, "Helpful")

    assert votes() == set()


def test_an_entrys_prompts_lead_to_their_entries(slack):
    question = slack.mention("UANN", "CHELP", VPN)
    [reply] = slack.replies(question)
    slack.click("UANN", reply, "On a Mac")
    slack.click("UANN", reply, "On Windows")

    _, mac, windows = slack.replies(question)
    assert "Tunnelblick" in text_of(mac)
    assert "OpenVPN" in text_of(windows)
