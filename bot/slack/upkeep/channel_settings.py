"""The form for one channel's settings."""

from typing import Any, cast

from slack_sdk.errors import SlackApiError

from bot.slack.client import SlackClient, every
from bot.slack.text.blocks import section
from bot.slack.upkeep import inputs
from bot.slack.upkeep.views import View, done, form
from bot.slack.upkeep.visits import Visit
from qa_core.curation.channels import SWITCHES, Behaviour, Mode, channel_settings, update_channel
from qa_core.errors import ThreadQAError

MODES = {
    "mention": "Answers when mentioned",
    "auto": "Also answers new questions unasked, when it is sure",
    "off": "Off",
}


def joined_channels(client: SlackClient) -> list[dict[str, Any]]:
    found = every(client.users_conversations, "channels", types="public_channel,private_channel", exclude_archived=True)
    return sorted(found, key=lambda channel: channel["name"])


def visible_channels(visit: Visit) -> list[str]:
    joined = joined_channels(visit.services.client)
    return [channel["id"] for channel in joined if not channel["is_private"] or is_member(visit, channel["id"])]


def is_member(visit: Visit, channel: str) -> bool:
    try:
        return visit.user in visit.services.directory.members(channel)
    except SlackApiError:
        return False


def open_form(visit: Visit) -> View:
    with visit.read() as session:
        row = channel_settings(session, _chosen_channel(visit))
    switches = {name: description.capitalize() for name, description in SWITCHES.items()}
    parts = [
        section(f"In <#{row.id}>"),
        inputs.one_of("mode", "The bot", MODES, row.mode),
        inputs.people("owners", "Owners", row.owners, hint="They are tagged when someone asks for a person."),
        inputs.ticks("switches", "It also", switches, [name for name in SWITCHES if getattr(row, name)]),
    ]
    return form("Channel settings", parts, submit="Save", route="save_channel", value=row.id)


def save(visit: Visit) -> View:
    channel, sent = _chosen_channel(visit), visit.form
    switches = cast(Behaviour, {name: name in sent.ticked("switches") for name in SWITCHES})
    with visit.write() as session:
        owners = sent.people("owners", channel_settings(session, channel).owners)
        update_channel(session, channel, **switches | Behaviour(mode=cast(Mode, sent.choice("mode")), owners=owners))
    return done("The channel's settings are saved.")


def _chosen_channel(visit: Visit) -> str:
    if visit.value not in visible_channels(visit):
        raise ThreadQAError("You and the bot must both be able to see that channel. Join it, or invite the bot to it.")
    return visit.value
