"""Each listener only queues a job. Slack is acknowledged when it returns."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from slack_bolt import Ack, App

from bot.slack.asking import command, feedback, handover, manners
from bot.slack.asking.buttons import PREFIX, Action, Target
from bot.slack.asking.messages import Message, is_spoken, message_id
from bot.slack.asking.presses import Press
from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from qa_core.ingest.formats.mrkdwn import message_text

Payload = dict[str, Any]

_BUTTONS: dict[Action, Callable[[Press], None]] = {
    "helpful": feedback.helpful,
    "unhelpful": feedback.unhelpful,
    "outdated": feedback.outdated,
    "neither": feedback.neither,
    "pick": feedback.pick,
    "prompt": feedback.follow_prompt,
    "person": handover.ask_person,
    "pass_on": handover.pass_on,
    "keep": handover.keep_private,
    "share": command.share,
}


def register(app: App, services: Services) -> None:
    handlers = {
        "message": manners.handle_message,
        "deletion": manners.handle_deletion,
        "reaction": feedback.handle_reaction,
        "command": command.handle_command,
        "press": _handle_press,
    }
    services.queue.handlers |= {kind: partial(handle, services) for kind, handle in handlers.items()}

    @app.event(re.compile("^(message|app_mention)$"))
    def on_message(event: Payload) -> None:
        _receive_message(services, event)

    @app.event(re.compile("^reaction_(added|removed)$"))
    def on_reaction(event: Payload, body: Payload) -> None:
        _receive_reaction(services, event, body["event_id"])

    @app.command(re.compile(""))
    def on_command(ack: Ack, body: Payload) -> None:
        key = f"command:{body['trigger_id']}"
        payload = {"text": body.get("text", "").replace("\0", ""), "response_url": body["response_url"]}
        services.queue.put(Job("command", key, key, body["user_id"], body["channel_id"], payload))
        ack()

    @app.action(re.compile(f"^{PREFIX}"))
    def on_press(ack: Ack, body: Payload, action: Payload) -> None:
        answer_id = Target.parse(action["value"]).answer_id
        row = services.replies.to(answer_id)
        payload = {
            "value": action["value"],
            "response_url": body["response_url"],
            "on_ephemeral": bool(body["container"].get("is_ephemeral")),
            "thread_ts": body.get("message", {}).get("thread_ts"),
        }
        key, lane = f"press:{body['trigger_id']}", row.lane if row else answer_id
        services.queue.put(Job("press", key, lane, body["user"]["id"], body["channel"]["id"], payload))
        ack()


def _handle_press(services: Services, job: Job) -> None:
    press = Press.load(services, job)
    _BUTTONS[press.target.action](press)


def _receive_message(services: Services, event: Payload) -> None:
    channel, before, after = event["channel"], event.get("previous_message", {}), event.get("message", event)
    if services.identity.bot_id in (before.get("bot_id"), after.get("bot_id")):
        return
    if event.get("subtype") == "message_deleted" or after.get("subtype") == "tombstone":
        deleted = Message.parse(channel, before | {"ts": event.get("deleted_ts") or after["ts"]})
        _receive_deletion(services, deleted, float(event["ts"]))
        return
    if not is_spoken(after):
        return
    message = Message.parse(channel, after)
    if after is not event:
        # A link's preview and a thread's new reply also count as changes.
        if message.text == message_text(before):
            return
        message = replace(message, edited_at=message.edited_at or event["ts"])
    if not manners.may_concern_bot(services, message):
        return
    prompted = message.is_direct or message.thread_ts or services.identity.user_id in message.addressees
    payload = {"message": vars(message), "reply_under": message.reply_under, "unprompted": not prompted}
    # A mention comes as two events, and so does its edit. The key is what each pair shares.
    key = f"{message.id}:{message.edited_at}" if message.edited_at else message.id
    services.queue.put(Job("message", key, message.lane, message.user, channel, payload, message.version))


def _receive_deletion(services: Services, message: Message, happened_at: float) -> None:
    payload = {"message_id": message.id, "unprompted": True}
    # Taking the question's own key too stops a late retry of it from being answered.
    for key in (f"{message.id}:deleted", message.id):
        services.queue.put(Job("deletion", key, message.lane, None, message.channel, payload, happened_at))


def _receive_reaction(services: Services, event: Payload, event_id: str) -> None:
    name, item, settings = event["reaction"].partition("::")[0], event["item"], services.settings
    verdict = "up" if name in settings.up_reactions else "down" if name in settings.down_reactions else None
    if not verdict or item["type"] != "message" or event.get("item_user") not in (None, services.identity.user_id):
        return
    payload = {
        "channel": item["channel"],
        "ts": item["ts"],
        "verdict": verdict,
        "added": event["type"] == "reaction_added",
        "unprompted": True,
    }
    lane = f"{message_id(item['channel'], item['ts'])}:reactions"
    services.queue.put(
        Job("reaction", event_id, lane, event["user"], item["channel"], payload, float(event["event_ts"]))
    )
