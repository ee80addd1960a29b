import json

import pytest

from tests.slack_standin import pings_of, text_of

BIKES = "Where can I park my bicycle?"


@pytest.fixture
def save(slack):
    """Someone asks, UBOB answers, and `user` chooses Save as FAQ on the answer."""

    def save(user, question=BIKES, answer="In the basement.", channel="CHELP"):
        asked = slack.say("UADMIN", channel, question)
        slack.shortcut(user, slack.say("UBOB", channel, answer, asked["ts"]), "save_as_faq")
        return slack.modal(user)

    return save


def choose(slack, user, label):
    [block] = [block for block in slack.modal(user)["blocks"] if block.get("block_id", "").startswith("similar")]
    [option] = [option for option in block["element"]["options"] if label in option["text"]["text"]]
    return {block["block_id"]: option["value"]}


def test_the_bot_misses_a_person_answers_and_the_bot_knows_it_next_time(slack, send, faq):
    asked = slack.mention("UANN", "CHELP", BIKES)
    answer = "In the *basement* &amp; the yard: <https://wiki.example/bikes|map>"
    slack.shortcut("UED", slack.say("UBOB", "CHELP", answer, asked["ts"]), "save_as_faq")
    assert "private" not in text_of(slack.modal("UED"))

    assert "Published" in text_of(send("UED"))
    assert faq()[BIKES].answer == "In the **basement** & the yard: [map](https://wiki.example/bikes)"
    [reply] = slack.replies(slack.mention("UBOB", "CHELP", BIKES))
    assert "In the basement & the yard" in text_of(reply)


def test_on_a_question_the_answer_is_what_colleagues_replied(slack, send, faq):
    asked = slack.say("UANN", "CHELP", BIKES)
    for user, text in [
        ("UANN", "Anyone?"),
        ("UBOB", "In the basement."),
        ("UED", "Bring a lock."),
        ("UBOB", "thanks!"),
    ]:
        slack.say(user, "CHELP", text, asked["ts"])
    slack.shortcut("UED", asked, "save_as_faq")
    send("UED")
    assert faq()[BIKES].answer == "In the basement.\n\nBring a lock."


def test_a_members_entry_waits_for_an_editor(slack, save, send, press, faq):
    save("UANN")
    assert "An editor will review it" in text_of(send("UANN"))
    assert BIKES not in faq()

    assert "from <@UANN>" in text_of(slack.open_home("UED"))
    rival = slack.open_home("UADMIN")
    assert "No suggestions" in text_of(press("UED", "Publish"))
    assert faq()[BIKES].edited_by == "UED"

    slack.click("UADMIN", rival, "Publish")
    assert "Another editor may have decided" in text_of(slack.home("UADMIN"))


def test_a_suggestion_can_be_reworded_or_rejected(slack, save, send, press, close, faq):
    for question in ("Is lunch free?", BIKES):
        save("UANN", question)
        send("UANN")
    press("UED", "Review")
    send("UED", answer="In the yard.")
    close("UED")
    assert "No suggestions" in text_of(press("UED", "Reject"))
    assert faq()[BIKES].answer == "In the yard."
    assert "Is lunch free?" not in faq()


@pytest.mark.parametrize("user", ["UED", "UANN"])
def test_a_near_duplicate_becomes_a_phrasing(slack, save, send, press, faq, user):
    assert "Request it in the IT portal." in text_of(save(user, "How can I get access to the VPN?"))
    send(user, **choose(slack, user, "Add my question"))
    if user == "UANN":
        press("UED", "Publish")
    entry = faq()["How do I get VPN access?"]
    assert entry.questions[1:] == ["How can I get access to the VPN?"]
    assert (entry.answer, len(faq())) == ("Request it in the IT portal.", 2)


def test_a_question_typed_later_is_checked_too_and_may_be_saved_anyway(slack, save, send, faq):
    save("UED")
    assert "similar entry" in text_of(send("UED", questions="How can I get access to the VPN?", answer="Ask Bob."))
    assert len(faq()) == 2
    send("UED", **choose(slack, "UED", "different question"))
    assert faq()["How can I get access to the VPN?"].answer == "Ask Bob."


@pytest.mark.parametrize(("user", "warned"), [("UADMIN", True), ("UED", False), ("UANN", False)])
def test_only_its_readers_are_warned_of_a_restricted_duplicate(slack, save, send, user, warned):
    form = save(user, "How much is severance pay?")
    if warned:
        assert "zebra" in text_of(send(user, collection="people"))
    else:
        assert "people" not in json.dumps(form)
        send(user)
        assert "zebra" not in json.dumps(slack.calls)


def test_text_from_a_private_channel_stays_there_unless_it_is_shared_on_purpose(slack, save, send, faq):
    assert "from a private conversation" in text_of(save("UADMIN", "Is lunch free?", "Yes.", "CHR"))
    send("UADMIN")
    assert faq()["Is lunch free?"].collection == "people"

    save("UADMIN", channel="CHR")
    assert "Not saved" in text_of(send("UADMIN", collection="general", answer="Typed with care."))
    assert BIKES not in faq()
    send("UADMIN", sharing=["wider"])
    assert (faq()[BIKES].collection, faq()[BIKES].answer) == ("general", "Typed with care.")


def test_a_private_suggestion_reaches_only_editors_who_may_read_it(slack, save, send, press, faq):
    save("UBOB", channel="CHR")
    send("UBOB")
    assert "bicycle" not in json.dumps(slack.open_home("UED"))
    press("UADMIN", "Review")
    assert "Not saved" in text_of(send("UADMIN", collection="general"))


def test_where_the_bot_cannot_read_the_message_alone_fills_a_private_form(slack, save):
    slack.add_channel("CCLUB", ["UADMIN", "UBOB"], private=True, with_bot=False)
    form = text_of(save("UADMIN", channel="CCLUB"))
    assert "In the basement." in form
    assert "from a private conversation" in form


def test_the_bots_own_answer_is_not_copied(slack):
    [reply] = slack.replies(slack.mention("UBOB", "CHR", "How much is severance pay?"))
    slack.shortcut("UBOB", reply, "save_as_faq")
    [answer] = [block for block in slack.modal("UBOB")["blocks"] if block.get("block_id") == "answer"]
    assert "initial_value" not in answer["element"]


def test_a_guest_has_nowhere_to_save_even_if_listed_as_an_editor(slack, save):
    slack.join("UGUEST", "CHELP")
    assert "No collection is open to you" in text_of(save("UGUEST"))


def test_saved_text_notifies_nobody(slack, save, send):
    save("UANN", answer="<!channel> @here <@UBOB> &lt;!everyone&gt;")
    send("UANN")
    assert "<!everyone>" in text_of(slack.open_home("UED"))
    assert pings_of(slack.home("UED")) == {"@UANN", "@UBOT"}


@pytest.mark.parametrize("failure", [500, "not_found"])
def test_a_result_that_slack_fails_to_show_is_saved_once_and_shown_later(slack, save, send, faq, failure):
    save("UED")
    slack.fail("views.update", failure, times=2)
    assert "Published" in text_of(send("UED"))
    assert len(faq()) == 3


def test_a_problem_is_sent_by_direct_message_if_the_form_was_closed(slack, save, send):
    save("UED")
    slack.fail("views.update", "not_found", times=4)
    send("UED", questions="???")
    assert "has no words" in text_of(slack.posts(slack.dm("UED"))[-1])


@pytest.mark.parametrize("transport", ["socket", "http"])
def test_the_first_entry_needs_no_import(workspace, start_bot, faq):
    start_bot()
    workspace.click("UADMIN", workspace.open_home("UADMIN"), "New entry")
    workspace.submit("UADMIN", {"questions": BIKES, "answer": "In the basement."})
    assert faq()[BIKES].collection == "general"


def test_the_modal_opens_before_any_queued_work_is_done(workspace, start_bot):
    bot = start_bot(answering=False)
    workspace.mention("UANN", "CHELP", BIKES)
    workspace.shortcut("UADMIN", workspace.say("UBOB", "CHELP", "In the basement."), "save_as_faq")
    assert "Loading" in text_of(workspace.modal("UADMIN"))
    bot.start_answering()
    workspace.wait_for(lambda: "In the basement." in text_of(workspace.modal("UADMIN")))
