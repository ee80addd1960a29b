from qa_core.curation.channels import channel_settings, update_channel
from tests.slack_standin import text_of

VPN = "How do I get VPN access?"


def test_a_channels_settings_take_effect(slack, kb, press, send, close):
    with kb.database.write() as session:
        update_channel(session, "CHELP", owners=["S0SUPPORT"])
    assert slack.replies(slack.say("UANN", "CHELP", VPN)) == []

    press("UED", "Channels", "Settings")
    send("UED", mode="auto", owners=["UBOB"], switches=["tag_on_miss"])
    assert "tags the owners on every miss" in text_of(close("UED"))
    with kb.database.read() as session:
        assert channel_settings(session, "CHELP").owners == ["UBOB", "S0SUPPORT"]
    assert "IT portal" in text_of(slack.replies(slack.say("UBOB", "CHELP", VPN))[0])


def test_a_private_channels_settings_are_for_its_members(slack, press, send):
    assert "<#CHR>" in text_of(press("UADMIN", "Channels"))
    assert "<#CHR>" not in text_of(press("UED", "Channels"))
    press("UADMIN", "Settings", nth=1)
    slack.leave("UADMIN", "CHR")
    assert "both be able to see" in text_of(send("UADMIN", mode="off"))


def test_restricting_a_collection_takes_effect_but_cannot_lock_the_editor_out(slack, press, send):
    for user in ("UED", "UADMIN"):
        press(user, "Collections", "Settings")
    assert "lock yourself out" in text_of(send("UED", readers="restricted", channels=["CHR"]))
    assert "Restrict it, or clear the channels" in text_of(send("UADMIN", channels=["CHR"]))
    assert "restricted to 1 channel" in text_of(send("UADMIN", readers="restricted"))

    slack.say("UANN", slack.dm("UANN"), VPN)
    assert "IT portal" not in text_of(slack.posts(slack.dm("UANN"))[-1])
    assert "no collection 'general'" in text_of(send("UED", readers="all", channels=[]))


def test_a_new_collection_can_be_opened_to_guests(slack, press, send, close):
    press("UED", "Collections", "New collection")
    assert "is taken" in text_of(send("UED", name="People"))
    send("UED", name="visitors", guests=["on"])
    close("UED")
    press("UED", "New entry")
    send("UED", questions="What is the guest wifi?", answer="Visitors-5G.", collection="visitors")
    slack.say("UGUEST", slack.dm("UGUEST"), "What is the guest wifi?")
    assert "Visitors-5G." in text_of(slack.posts(slack.dm("UGUEST"))[-1])
