import pytest

from bot.slack.asking.manners import looks_like_question
from bot.slack.delivery.jobs import JobRow
from qa_core.store.conversations import TurnRow
from tests.bot.slack.help_desk import PRINTER, PRINTER_ANSWER, UNKNOWN, VPN, VPN_ANSWER, WIFI, WIFI_ANSWER
from tests.slack_standin import text_of

pytestmark = pytest.mark.usefixtures("help_desk")

FORM = [{"type": "section", "text": {"type": "mrkdwn", "text": VPN}}]


def test_by_default_the_channels_own_talk_is_neither_answered_nor_stored(slack, stored):
    slack.say("UBOB", "CHELP", WIFI, slack.say("UANN", "CHELP", VPN)["ts"])

    assert (slack.posts("CHELP"), stored(JobRow)) == ([], [])


def test_automatic_mode_speaks_only_to_questions_it_is_sure_of(slack, configure):
    configure("CHELP", mode="auto")
    for text in (UNKNOWN, "Good morning!", "VPN access is granted to everyone from today.", f"<@UBOB> {VPN}"):
        slack.say("UANN", "CHELP", text)
    assert slack.posts("CHELP") == []

    question = slack.say("UANN", "CHELP", VPN)
    assert len(slack.replies(question)) == 1
    slack.edit(question, UNKNOWN)
    assert slack.posts("CHELP") == []


def test_a_channel_that_is_off_gets_nothing(slack, configure):
    configure("CHELP", mode="off")
    slack.mention("UANN", "CHELP", VPN)

    assert slack.posts("CHELP") == []


def test_it_stays_out_of_thanks_and_words_for_others_but_keeps_listening(slack):
    question = slack.mention("UANN", "CHELP", VPN)
    for user, text in [
        ("UANN", "thanks, that worked!"),
        ("UBOB", ":+1:"),
        ("UANN", f"<@UBOB> {WIFI}"),
        ("UANN", "I will go and have my lunch first"),
    ]:
        slack.say(user, "CHELP", text, question["ts"])
    slack.mention("UANN", "CHELP", "thank you", question["ts"])
    assert len(slack.replies(question)) == 1

    slack.say("UANN", "CHELP", WIFI, question["ts"])
    assert len(slack.replies(question)) == 2


def test_a_remark_is_answered_only_with_something_new(slack, stored):
    question = slack.mention("UANN", "CHELP", VPN)
    slack.say("UANN", "CHELP", "VPN access, right", question["ts"])
    slack.say("UANN", "CHELP", "the guest wifi password please", question["ts"])

    _, second = slack.replies(question)
    assert WIFI_ANSWER in text_of(second)
    assert len(stored(TurnRow)) == 2


def test_once_a_person_takes_over_it_waits_to_be_mentioned(slack):
    question = slack.mention("UANN", "CHELP", VPN)
    slack.say("UBOB", "CHELP", "Which laptop do you have?", question["ts"])
    slack.say("UANN", "CHELP", WIFI, question["ts"])
    assert len(slack.replies(question)) == 1

    slack.mention("UANN", "CHELP", WIFI, question["ts"])
    slack.say("UANN", "CHELP", PRINTER, question["ts"])
    assert len(slack.replies(question)) == 3


def test_a_bare_mention_answers_the_threads_question_which_stays_its_authors(slack, stored):
    question = slack.say("UANN", "CHELP", VPN)
    slack.say("UBOB", "CHELP", "The bot knows this one", question["ts"])
    slack.mention("UBOB", "CHELP", "", question["ts"])

    [reply] = slack.replies(question)
    assert VPN_ANSWER in text_of(reply)
    assert [turn.user for turn in stored(TurnRow)] == ["UANN"]
    slack.delete(question)
    assert slack.posts("CHELP") == []


def test_a_bare_mention_in_an_answered_thread_takes_the_question_left_open(slack):
    question = slack.mention("UANN", "CHELP", VPN)
    slack.say("UBOB", "CHELP", "I can look into it tomorrow", question["ts"])
    slack.say("UANN", "CHELP", PRINTER, question["ts"])
    slack.mention("UANN", "CHELP", "", question["ts"])
    slack.mention("UANN", "CHELP", "", question["ts"])

    _, second, third = slack.replies(question)
    assert PRINTER_ANSWER in text_of(second)
    assert "I'm listening" in text_of(third)


@pytest.mark.parametrize(
    "form", [{"blocks": FORM}, {"attachments": [{"blocks": FORM}]}, {"attachments": [{"text": VPN}]}]
)
def test_workflow_posts_are_answered_only_where_that_is_switched_on(slack, configure, form):
    def post():
        return slack.say(None, "CHELP", "", subtype="bot_message", bot_id="BFLOW", **form)

    assert slack.replies(post()) == []
    configure("CHELP", answer_workflows=True)
    [reply] = slack.replies(post())
    assert VPN_ANSWER in text_of(reply)

    slack.say(None, "CHELP", WIFI, reply["thread_ts"], bot_id="BFLOW")
    assert len(slack.posts("CHELP")) == 1


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("hi all, how do i get a new badge", True),
        ("my badge is not working", True),
        ("I forgot my password", True),
        ("¿Dónde está la impresora?", True),
        ("Reminder: the VPN is down for maintenance tonight", False),
        ("Welcome to the team, Sam!", False),
    ],
)
def test_questions_are_told_from_announcements(text, asks):
    assert looks_like_question(text) is asks
