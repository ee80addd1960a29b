"""What happens within Slack's three seconds: a modal opens, and the rest is queued."""

import json
import re
from dataclasses import asdict
from typing import Any
from uuid import uuid4

from slack_bolt import Ack, App

from bot.slack.asking.messages import Message
from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from bot.slack.text.blocks import plain
from bot.slack.upkeep import routes
from bot.slack.upkeep.screens import HOME, MODAL
from bot.slack.upkeep.views import PREFIX, View, modal, paragraph, with_notice

Payload = dict[str, Any]
_BUSY = "busy_saving"


def listen(app: App, services: Services) -> None:
    def queue(kind: str, key: str, lane: str, user: str, payload: Payload) -> None:
        services.queue.put(Job(kind, f"{kind} {key}", f"{kind} {lane}", user, None, payload, urgent=True))

    def fill_modal(body: Payload, request: Payload) -> None:
        view = body.get("view") or {}
        if view.get("type") != "modal":
            loading = modal("One moment", paragraph("Loading…"))
            view = services.client.views_open(trigger_id=body["trigger_id"], view=loading)["view"]
        queue(MODAL, body["trigger_id"], view["id"], body["user"]["id"], request | {"at": {"view_id": view["id"]}})

    @app.event("app_home_opened")
    def on_home_opened(body: Payload, event: Payload) -> None:
        if event["tab"] == "home":
            queue(HOME, body["event_id"], event["user"], event["user"], {})

    @app.message_shortcut("save_as_faq")
    def on_shortcut(ack: Ack, body: Payload) -> None:
        ack()
        message = Message.parse(body["channel"]["id"], body["message"])
        fill_modal(body, {"route": "save_as_faq", "value": asdict(message)})

    @app.action(re.compile(f"^{PREFIX}"))
    def on_button(ack: Ack, body: Payload, action: Payload) -> None:
        ack()
        value = json.loads(action["value"]) if action["type"] == "button" else action["value"]
        request = _carried(body.get("view")) | {"route": _route(action["action_id"]), "value": value}
        if request["route"] in routes.MODALS:
            fill_modal(body, request)
        else:
            queue(HOME, body["trigger_id"], body["user"]["id"], body["user"]["id"], request)

    @app.view(re.compile(f"^{PREFIX}"))
    def on_submit(ack: Ack, body: Payload, view: View) -> None:
        # The job finds the modal by an id that only this acknowledgement gives it, so it cannot be overtaken by it.
        at = {"external_id": uuid4().hex}
        request = _carried(view) | {"route": _route(view["callback_id"]), "form": view, "at": at}
        queue(MODAL, f"{view['id']} {view['hash']}", view["id"], body["user"]["id"], request)
        busy = with_notice(view, "Working on it…") | {"callback_id": _BUSY, "submit": plain("Hide")}
        ack(response_action="update", view=busy | at)

    @app.view(_BUSY)
    def on_hide(ack: Ack) -> None:
        ack()


def _route(id: str) -> str:
    return id.removeprefix(PREFIX).partition(" ")[0]


def _carried(view: View | None) -> Payload:
    return json.loads((view or {}).get("private_metadata") or "{}")
