import pytest

from tests.slack_standin import Slack, labels_of, text_of

FAQ = b"question,answer\nIs lunch free?,Yes.\nWhere is the gym?,Upstairs.\n"


@pytest.fixture
def upload(slack, send):
    """Sends a file, and gives the preview of its import."""

    def upload(user, data=FAQ, collection="general", name="faq.csv", **info):
        file = slack.add_file(name, data)
        file |= info
        slack.say(user, slack.dm(user), "", files=[file])
        slack.click(user, slack.posts(slack.dm(user))[-1], "Import…")
        return text_of(send(user, collection=collection))

    return upload


def test_a_file_is_imported_once_its_changes_are_confirmed(slack, upload, send, close, press, faq):
    preview = upload("UED")
    assert "general (all full members) it would be: 2 added" in preview
    assert "Is lunch free?" not in faq()
    assert "Imported into general: 2 added" in text_of(send("UED"))
    assert "Upstairs." in text_of(slack.replies(slack.mention("UANN", "CHELP", "Where is the gym?"))[0])

    preview = upload("UED", b"question,answer\nIs lunch free?,No.\n")
    assert "Removed:\n• Where is the gym?\nChanged:\n• Is lunch free?" in preview
    send("UED")
    assert faq()["Is lunch free?"].answer == "No."

    close("UED")
    assert "Removed faq.csv" in text_of(press("UED", "Files", "Remove"))
    assert "Is lunch free?" not in faq()


def test_one_teams_file_does_not_replace_or_reveal_anothers(slack, upload, send, close, press, faq):
    upload("UADMIN", b"question,answer\nWho gets a bonus?,Zebras.\n", "people")
    send("UADMIN")
    assert "faq.csv" not in text_of(press("UED", "Files"))
    assert "bonus" not in upload("UED")
    send("UED")
    assert faq()["Who gets a bonus?"].collection == "people"


def test_the_right_and_the_file_are_checked_again_at_the_import(slack, upload, send, faq):
    upload("UADMIN", collection="people")
    slack.leave("UADMIN", "CHR")
    assert "no collection 'people'" in text_of(send("UADMIN"))

    upload("UED")
    id, (info, data) = slack.files.popitem()
    slack.files[id] = (info, data.replace(b"Yes.", b"Non."))
    assert "has changed since" in text_of(send("UED"))
    assert "Is lunch free?" not in faq()


def test_a_members_file_is_not_offered_for_import(slack):
    slack.say("UANN", slack.dm("UANN"), "How do I get VPN access?", files=[slack.add_file("faq.csv", FAQ)])
    [reply] = slack.posts(slack.dm("UANN"))
    assert "Import…" not in labels_of(reply)


def test_a_picture_is_explained_and_a_question_with_one_is_answered(slack):
    for text, expected in [("", "I cannot read shot.png"), ("How do I get VPN access?", "IT portal")]:
        slack.say("UED", slack.dm("UED"), text, files=[slack.add_file("shot.png", b"\x89PNG")])
        assert expected in text_of(slack.posts(slack.dm("UED"))[-1])


def test_what_cannot_be_imported_is_explained(slack, upload):
    assert "nothing to import" in upload("UED", b"%PDF-broken", name="scan.pdf")
    assert "over the limit" in upload("UED", size=10**9)
    assert "something other than the file" in upload("UED", size=5_000)


def test_the_token_goes_to_slack_only(slack, upload):
    with Slack() as elsewhere:
        address = elsewhere.add_file("faq.csv", FAQ)["url_private"]
        assert "kept outside Slack" in upload("UED", url_private=address)


def test_an_entry_moved_out_of_an_editors_sight_is_safe_from_their_uploads(slack, upload, send, close, press, run, faq):
    upload("UED")
    send("UED")
    run("faq", "edit", faq()["Is lunch free?"].key, "-q", "Who gets a zebra?", "--collection", "people")
    assert "cannot read" in upload("UED", FAQ.replace(b"Yes.", b"No."))
    close("UED")
    assert "cannot read" in text_of(press("UED", "Files", "Remove"))
    assert "Who gets a zebra?" in faq()
