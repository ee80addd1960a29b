"""The scenarios mean something only if the stand-in refuses what Slack refuses."""

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.text.blocks import actions, button, plain, section
from tests.slack_standin import Slack, pings_of
from tests.slack_standin.server import BOT_TOKEN

MODAL = {"type": "modal", "title": plain("Title"), "blocks": [section("Hello")]}


@pytest.fixture(scope="module")
def slack():
    with Slack() as slack:
        slack.add_channel("CHELP", [slack.add_user("UANN")])
        slack.add_channel("CAWAY", ["UANN"], with_bot=False)
        yield slack


def refusal(slack, method, token=BOT_TOKEN, **arguments):
    try:
        WebClient(token, f"{slack.url}/api/").api_call(method, json=arguments)
    except SlackApiError as error:
        return error.response["error"]
    return None


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({}, None),
        ({"token": "xoxb-other"}, "invalid_auth"),
        ({"colour": "red"}, "invalid_arguments"),
        ({"channel": "CAWAY"}, "not_in_channel"),
        ({"text": ""}, "no_text"),
        ({"blocks": [section("x")] * 51}, "invalid_blocks"),
        ({"blocks": [{"type": "section", "text": plain("x" * 3001, 4000)}]}, "invalid_blocks"),
        ({"blocks": [actions(button("A", "same", "1"), button("B", "same", "2"))]}, "invalid_blocks"),
        ({"blocks": [section("x" * 3000)] * 5}, "msg_blocks_too_long"),
    ],
)
def test_messages_are_checked(slack, change, error):
    assert refusal(slack, "chat.postMessage", **{"channel": "CHELP", "text": "Hello"} | change) == error


def test_a_call_needs_its_scope(slack, monkeypatch):
    monkeypatch.setattr(slack, "scopes", slack.scopes - {"chat:write"})

    assert refusal(slack, "chat.postMessage", channel="CHELP", text="Hello") == "missing_scope"


def test_a_trigger_opens_one_valid_modal_in_time(slack):
    fresh, old = slack.new_trigger("UANN"), slack.new_trigger("UANN")
    slack.triggers[fresh]["made_at"] += 600
    slack.triggers[old]["made_at"] -= 4

    assert (
        refusal(slack, "views.open", trigger_id=fresh, view=MODAL | {"title": plain("x" * 25)}) == "invalid_arguments"
    )
    assert refusal(slack, "views.open", trigger_id=fresh, view=MODAL) is None
    assert refusal(slack, "views.open", trigger_id=fresh, view=MODAL) == "exchanged_trigger_id"
    assert refusal(slack, "views.open", trigger_id=old, view=MODAL) == "expired_trigger_id"


def test_a_plain_at_here_pings_unless_the_text_is_verbatim():
    assert pings_of({"blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": "@here"}}]}) == {"!here"}
    assert pings_of({"blocks": [section("@here")]}) == set()
