"""Sending events and interactions to the app, over whichever transport it offers, with Slack's retries."""

import asyncio
import hashlib
import hmac
import json
import random
import time
from urllib.parse import urlencode

from aiohttp import ClientError

from tests.slack_standin.server import SIGNING_SECRET, Server
from tests.slack_standin.web_api import REFERENCE
from tests.slack_standin.workspace import APP, BOT, TEAM

EVENT_SCOPES = json.loads((REFERENCE / "events.json").read_text())
_CHANNEL_TYPES = {"channels": "channel", "groups": "group", "im": "im", "mpim": "mpim"}


class Unacknowledged(Exception):
    pass


class Delivering(Server):
    def __init__(self, tls=None):
        super().__init__(tls)
        self.request_url = None  # for HTTP; otherwise any open socket is used
        self.retry_delays = (0, 1, 5)  # Slack's are 0, 60 and 300 seconds
        self.ack_seconds = []
        self.missed_acks = 0
        self.events = []  # the payloads sent, which `send` can send again
        self._random = random.Random(0)

    def announce(self, message):
        """The events that a new message causes; each gives a future of its acknowledgement."""
        return self._announce(message, message, dict(message))

    def announce_change(self, before, after):
        event = {
            "type": "message",
            "channel": before["channel"],
            "hidden": True,
            "ts": self.new_ts(),
            "previous_message": before,
        }
        if after is None:
            return self._announce(before, None, event | {"subtype": "message_deleted", "deleted_ts": before["ts"]})
        edited = after if after.get("edited") != before.get("edited") else None
        return self._announce(before, edited, event | {"subtype": "message_changed", "message": dict(after)})

    def emit(self, event, subscription=None):
        name = subscription or event["type"]
        subscribed = name in self.manifest["settings"]["event_subscriptions"]["bot_events"]
        if not subscribed or (EVENT_SCOPES[name] and not self.scopes & set(EVENT_SCOPES[name])):
            return []
        channel = self.channels.get(event.get("channel"))
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "api_app_id": APP,
            "event_id": self.new_id("Ev"),
            "event_time": int(time.time()),
            "authorizations": [{"team_id": TEAM, "user_id": BOT, "is_bot": True, "is_enterprise_install": False}],
            "is_ext_shared_channel": bool(channel and channel.shared),
            "event": {"event_ts": event.get("ts") or self.new_ts(), **event},
        }
        self.events.append(payload)
        return [self.send("events_api", payload)]

    def send(self, kind, payload):
        return self._soon(self._send_with_retries(kind, payload))

    def _announce(self, about, mentioning, event):
        channel = self.channels[about["channel"]]
        if BOT not in channel.members:
            return []
        events = [(event | {"channel_type": _CHANNEL_TYPES[channel.kind]}, f"message.{channel.kind}")]
        if mentioning and f"<@{BOT}>" in mentioning.get("text", "") and channel.kind != "im":
            events.insert(self._random.randrange(2), (mentioning | {"type": "app_mention"}, None))
        return [future for each in events for future in self.emit(*each)]

    async def _send_with_retries(self, kind, payload):
        for attempt, delay in enumerate((0, *self.retry_delays) if kind == "events_api" else (0,)):
            await asyncio.sleep(delay)
            while not (self.request_url or self.sockets):
                await asyncio.sleep(0.02)
            started = time.monotonic()
            try:
                async with asyncio.timeout(self.deadline):
                    answer = await (self._post if self.request_url else self._push)(kind, payload, attempt)
            except (TimeoutError, ConnectionError, ClientError):
                self.missed_acks += 1
                continue
            self.ack_seconds.append(time.monotonic() - started)
            return answer
        raise Unacknowledged(payload.get("event", payload).get("type"))

    async def _push(self, kind, payload, attempt):
        link, id = self._random.choice(self.sockets), self.new_id("envelope")
        waiting = self._acknowledgements[id] = self._loop.create_future()
        link.waiting.add(waiting)
        try:
            await link.socket.send_json({"envelope_id": id, "type": kind, "payload": payload, "retry_attempt": attempt})
            return await waiting
        finally:
            link.waiting.discard(self._acknowledgements.pop(id))

    async def _post(self, kind, payload, attempt):
        form = (
            payload if kind == "slash_commands" else {"payload": json.dumps(payload)} if kind == "interactive" else None
        )
        body, now = urlencode(form) if form else json.dumps(payload), str(int(time.time()))
        signature = hmac.new(SIGNING_SECRET.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256).hexdigest()
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
            "X-Slack-Request-Timestamp": now,
            "X-Slack-Signature": f"v0={signature}",
            **({"X-Slack-Retry-Num": str(attempt)} if attempt else {}),
        }
        async with self._session.post(self.request_url, data=body, headers=headers, raise_for_status=True) as response:
            text = await response.text()
        return json.loads(text) if text.startswith("{") else {"text": text} if text else {}
