import json
from datetime import date

import pytest

from bot.slack.upkeep import routes
from qa_core.content import Block, Document, FaqEntry, Section
from qa_core.curation.drafts import add_draft
from tests.slack_standin import labels_of, text_of

VPN = "How do I get VPN access?"


def search(slack, user, words):
    slack.click(user, slack.open_home(user), "upkeep_search", choose=words)
    return slack.home(user)


def test_members_see_how_to_ask_and_what_is_open_to_them(slack):
    ann, bob, guest = map(slack.open_home, ("UANN", "UBOB", "UGUEST"))
    assert "/ask" in text_of(ann)
    assert "general: 1 FAQ entry" in text_of(ann)
    assert VPN in text_of(ann)
    assert "people" not in json.dumps(ann)
    assert "severance" not in json.dumps(ann)
    assert "people: 1 FAQ entry" in text_of(bob)
    assert "Nothing that is open to you" in text_of(guest)
    assert labels_of(ann) == labels_of(guest) == []


def test_a_failed_look_up_denies(slack):
    slack.fail("users.info", "user_not_found", times=2)
    home = slack.open_home("UADMIN")
    assert "Nothing that is open to you" in text_of(home)
    assert labels_of(home) == []


def test_unanswered_questions_are_grouped_and_leave_once_answered(slack, press, send, close, faq):
    for question in ("Where can I park my bicycle?", "Where do I park my bike?", VPN):
        slack.mention("UANN", "CHELP", question)
    slack.say("UANN", slack.dm("UANN"), "Can I bring my iguana to work?")
    slack.mention("UBOB", "CHR", "Who is being promoted in spring?")

    home = text_of(slack.open_home("UADMIN"))
    assert "*5 questions*: 1 answered" in home
    assert "Unanswered (1)" in home
    assert "asked 2 times" in home
    assert "iguana" not in home
    assert "promoted" not in home

    press("UADMIN", "Write an answer")
    send("UADMIN", answer="In the basement.")
    assert "Write an answer" not in labels_of(close("UADMIN"))
    assert [row.answer for question, row in faq().items() if "park" in question] == ["In the basement."]


def test_search_edit_history_and_going_back(slack, press, send, faq):
    assert "Found (1)" in text_of(search(slack, "UED", "portal"))
    press("UED", "Edit")
    send("UED", answer="Ask Bob.", always_person=["on"], owner=["UBOB"], review_by="2999-01-31")
    row = faq()[VPN]
    assert (row.answer, row.always_person, row.owner, row.review_by) == ("Ask Bob.", True, "UBOB", date(2999, 1, 31))
    assert "Found" in text_of(slack.home("UED"))

    history = text_of(press("UED", "History"))
    assert "Edited by <@UED>" in history
    assert "Request it in the IT portal." in history
    press("UED", "Go back to before this")
    row = faq()[VPN]
    assert (row.answer, row.always_person, row.owner, row.edited_by) == (
        "Request it in the IT portal.",
        False,
        None,
        None,
    )


def test_delete_and_undo(slack, press, faq):
    press("UED", "FAQ", "Delete")
    assert VPN not in faq()
    overview = press("UED", "Overview")
    assert "Deleted by <@UED>" in text_of(overview)
    for _ in range(2):
        slack.click("UED", overview, "Undo")
        assert VPN in faq()


def test_two_editors_do_not_overwrite_each_other(slack, press, send, faq):
    for user in ("UED", "UADMIN"):
        press(user, "FAQ", "Edit")
    send("UED", answer="First.")
    assert "Someone changed this entry" in text_of(send("UADMIN", answer="Second."))
    assert faq()[VPN].answer == "First."


def test_what_a_form_cannot_show_in_one_field_survives_an_edit(slack, kb, add_knowledge, press, send, faq):
    answer = "\n\n".join(f"Step {number}: " + "polish the 🚲 " * 40 + "well." for number in range(20))
    add_knowledge(kb, [FaqEntry("bike", ("How do I clean a bicycle?",), answer, owner="the bike club")])
    search(slack, "UED", "polish")
    press("UED", "Edit")
    send("UED", review_by="2999-01-31")
    row = faq()["How do I clean a bicycle?"]
    assert (row.answer, row.owner, row.review_by.year) == (answer, "the bike club", 2999)


def test_flags_are_listed_until_cleared_or_the_answer_is_rewritten(slack, kb, add_knowledge, press, send, close):
    policy = Section((), (Block("paragraph", "The canteen opens at noon and closes at two."),))
    add_knowledge(kb, documents=[Document("canteen.md", "Canteen", (policy,))])
    for question in (VPN, "When does the canteen open?"):
        kb.vote(kb.ask(question).answer_id, "UANN", "outdated")
    home = text_of(slack.open_home("UED"))
    assert "Flagged out of date (2)" in home
    assert "update canteen.md" in home

    press("UED", "Edit")
    send("UED", answer="Ask Bob.")
    assert "Flagged out of date (1)" in text_of(close("UED"))
    assert "Nothing is flagged" in text_of(press("UED", "Still correct"))


def test_a_review_that_is_due_can_be_put_off(slack, kb, add_knowledge, press, faq):
    add_knowledge(kb, [FaqEntry("lunch", ("Is lunch free?",), "Yes.", review_by=date(2020, 1, 1))])
    assert "Due for review (1)" in text_of(slack.open_home("UED"))
    assert "Nothing is due" in text_of(press("UED", "Still correct"))
    assert faq()["Is lunch free?"].review_by.year > 2020


def test_long_lists_are_paged_and_keep_their_place(slack, kb, press):
    with kb.database.write() as session:
        for number in range(21):
            text = f"Question {number} " + "<&>" * 2_000
            add_draft(session, question=text, answer=text, collection="general", author=None, origin=str(number))
    assert "Publish" not in labels_of(press("UED", "Show all 21"))
    assert labels_of(press("UED", "Next")).count("Review") == 1
    assert labels_of(press("UED", "Reject")).count("Review") == 20


def test_an_editor_outside_a_restricted_collection_sees_nothing_of_it(slack, kb, press, send, close):
    secret = "How much is severance pay?"
    search(slack, "UADMIN", "zebra")
    press("UADMIN", "Edit")
    send("UADMIN", answer="Ten zebra weeks.", review_by="2020-01-01")
    close("UADMIN")
    kb.vote(kb.ask(secret, collections=["people"]).answer_id, "UBOB", "outdated")
    assert text_of(slack.open_home("UADMIN")).count(secret) == 4  # flagged, due, changed, and as an example

    seen = [slack.open_home("UED"), *(press("UED", tab) for tab in ("FAQ", "Collections", "Channels"))]
    seen += [search(slack, "UED", words) for words in ("weeks", "redundancy payment")]
    for word in ("zebra", "severance", "people", "CHR"):
        assert word not in json.dumps(seen)


def test_history_keeps_what_was_restricted_from_those_who_could_not_read_it(slack, press, send):
    search(slack, "UADMIN", "zebra")
    press("UADMIN", "Edit")
    assert "Not saved" in text_of(send("UADMIN", answer="Ask your manager.", collection="general"))
    send("UADMIN", sharing=["wider"])

    slack.open_home("UED")
    assert "no such change" in text_of(press("UED", "Undo"))
    assert "zebra" not in json.dumps(press("UED", "History"))


def test_leaving_a_channel_ends_the_use_of_buttons_and_forms_from_before(slack, press, send, close, faq):
    found = search(slack, "UADMIN", "zebra")
    press("UADMIN", "Edit")
    slack.leave("UADMIN", "CHR")
    assert "no longer there" in text_of(send("UADMIN", answer="Changed."))
    for label in ("Edit", "History", "Delete"):
        close("UADMIN")
        slack.click("UADMIN", found, label)
        assert "Nine" not in text_of(slack.modal("UADMIN") or slack.home("UADMIN"))
    assert faq()["How much is severance pay?"].answer == "Nine zebra weeks."


def test_a_former_editors_open_form_becomes_a_suggestion(slack, press, send, faq):
    press("UADMIN", "New entry")
    slack.change_user("UADMIN", is_admin=False)
    assert "An editor will review it" in text_of(send("UADMIN", questions="Is lunch free?", answer="Yes."))
    assert "Is lunch free?" not in faq()


@pytest.mark.parametrize("table", [routes.MODALS, routes.FORMS, routes.HOME_ACTIONS])
def test_every_action_checks_the_right(slack, press, send, close, table):
    for route in table.keys() - {"save_as_faq", "save_new"}:
        if table is routes.FORMS:
            slack.shortcut("UANN", slack.say("UANN", "CHELP", "Is lunch free?"), "save_as_faq")
            slack.modal("UANN")["callback_id"] = f"upkeep_{route}"
            send("UANN", answer="Yes.")
        else:
            button = {"type": "button", "action_id": f"upkeep_{route}", "value": "1"}
            slack.click("UANN", slack.open_home("UANN") | {"blocks": [{"elements": [button]}]}, button["action_id"])
        assert "Only editors" in text_of(slack.modal("UANN") or slack.home("UANN")), route
        close("UANN")
