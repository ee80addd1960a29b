"""The people, channels, messages and views of one workspace."""

import itertools
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field

from bot.slack.manifest import app_manifest
from tests.slack_standin import forms

TEAM, APP, BOT, BOT_ID = "THOME", "ATHREADQA", "UBOT", "BBOT"


@dataclass
class Channel:
    id: str
    members: set
    kind: str  # as in the names of scopes and events: channels, groups, im or mpim
    shared: bool = False
    messages: dict = field(default_factory=dict)
    threads: dict = field(default_factory=lambda: defaultdict(list))


class Workspace:
    def __init__(self):
        self.manifest = app_manifest()
        self.scopes = set(self.manifest["oauth_config"]["scopes"]["bot"])
        self.users, self.channels, self.files = {}, {}, {}
        self.homes, self.modals, self.ephemerals = {}, defaultdict(list), []
        self.triggers, self.response_urls = {}, {}
        self.deadline = 3  # seconds for an acknowledgement, and a trigger's life
        self.changed = threading.Condition()  # guards all of the above
        self._numbers = itertools.count(1)
        self._last_ts = 0
        self.add_user(BOT, bot=True)

    def add_user(self, id, *, admin=False, guest=False, team=TEAM, bot=False):
        name = id[1:].lower()
        self.users[id] = {
            "id": id,
            "team_id": team,
            "name": name,
            "real_name": name,
            "profile": {"display_name": name},
            "deleted": False,
            "is_admin": admin,
            "is_owner": False,
            "is_bot": bot,
            "is_restricted": guest,
            "is_ultra_restricted": False,
        }
        return id

    def add_channel(self, id, members, *, private=False, shared=False, with_bot=True):
        self.channels[id] = Channel(id, {*members, *([BOT] * with_bot)}, "groups" if private else "channels", shared)
        return id

    def dm(self, user):
        return self.channels.setdefault(f"D{user}", Channel(f"D{user}", {user, BOT}, "im")).id

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):08}"

    def new_ts(self):
        with self.changed:
            self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
            return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"

    def add_message(self, channel, **fields):
        with self.changed:
            message = {"type": "message", "channel": channel, "ts": self.new_ts()}
            message |= {name: value for name, value in fields.items() if value is not None}
            place = self.channels[channel]
            place.messages[message["ts"]] = message
            if parent := place.messages.get(message.get("thread_ts")):
                parent["thread_ts"] = parent["ts"]
                place.threads[parent["ts"]].append(message["ts"])
            self.changed.notify_all()
            return message

    def thread(self, channel, ts):
        with self.changed:
            place = self.channels[channel]
            return [place.messages[each] for each in (ts, *place.threads.get(ts, ())) if each in place.messages]

    def posts(self, channel):
        """All of the bot's messages there."""
        with self.changed:
            return [message for message in self.channels[channel].messages.values() if message.get("bot_id") == BOT_ID]

    def replies(self, message):
        """The bot's messages in that message's thread."""
        thread = self.thread(message["channel"], message.get("thread_ts", message["ts"]))
        return [reply for reply in thread if reply.get("bot_id") == BOT_ID and reply["ts"] != reply.get("thread_ts")]

    def whispers(self, user):
        return [message for message in self.ephemerals if message["visible_to"] == user]

    def home(self, user):
        return self.homes.get(user)

    def modal(self, user):
        return self.modals[user][-1] if self.modals[user] else None

    def stored_view(self, view, replaces=None):
        """As Slack keeps it. An input that keeps its ids keeps its value, whatever the new view says it should be."""
        blocks = [{"block_id": self.new_id("b"), **block} for block in view["blocks"]]
        stored = {"private_metadata": "", "callback_id": ""} | view | {"hash": self.new_id("h"), "blocks": blocks}
        if replaces is None:
            return stored | {"id": self.new_id("V"), "entered": {}}
        kept = {(block["block_id"], element["action_id"]) for block, element in forms.controls(stored)}
        values = forms.state(replaces, {})["values"]
        entered = {
            block: {action: value}
            for block in values
            for action, value in values[block].items()
            if (block, action) in kept
        }
        return stored | {"id": replaces["id"], "entered": entered}

    def wait_for(self, condition, timeout=60):
        """Gives the condition's value once it is true."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            assert time.monotonic() < deadline, f"still not so after {timeout} s"
            with self.changed:
                self.changed.wait(0.02)
        return value
