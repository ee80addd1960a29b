"""The Web API's methods, refusing what Slack refuses."""

import json
import time
from pathlib import Path

from tests.slack_standin.block_kit import Invalid, check_blocks, check_view, shown_length
from tests.slack_standin.workspace import APP, BOT, BOT_ID, TEAM

REFERENCE = Path(__file__).parent / "reference"
METHODS = json.loads((REFERENCE / "methods.json").read_text())
PAGE = 200  # Slack may give fewer than were asked for


class Refused(Exception):
    """Its arguments are Slack's error code and, if the caller is to blame, why."""


def check_message(args, longest_text):
    try:
        check_blocks(args.get("blocks", []))
    except Invalid as problem:
        raise Refused("invalid_blocks", problem) from None
    if shown_length(args.get("blocks")) > 13_200:
        raise Refused("msg_blocks_too_long", "blocks too long in all")
    if len(args.get("text", "")) > longest_text:
        raise Refused("msg_too_long", "text too long")
    if not args.get("text") and not args.get("blocks"):
        raise Refused("no_text", "nothing to show")


class WebApi:
    def __init__(self, slack):
        self.slack = slack

    def call(self, method, args):
        if method not in METHODS:
            raise Refused("unknown_method", method)
        rules = METHODS[method]
        if wrong := (set(args) - set(rules["arguments"])) | (set(rules["required"]) - set(args)):
            raise Refused("invalid_arguments", f"unknown or missing: {sorted(wrong)}")
        if rules["scopes"] and not self.slack.scopes & set(rules["scopes"]):
            raise Refused("missing_scope")
        for name in ("blocks", "view", "metadata"):
            if isinstance(args.get(name), str):
                args[name] = json.loads(args[name])
        with self.slack.changed:
            try:
                return getattr(self, method.replace(".", "_").lower())(args)
            finally:
                self.slack.changed.notify_all()

    def auth_test(self, args):
        return {
            "url": self.slack.url,
            "team": "Home",
            "team_id": TEAM,
            "user": "threadqa",
            "user_id": BOT,
            "bot_id": BOT_ID,
        }

    def apps_connections_open(self, args):
        return {"url": self.slack.new_socket_url()}

    def chat_postmessage(self, args):
        id = self.slack.dm(args["channel"]) if args["channel"] in self.slack.users else args["channel"]
        self._channel(id, joined=True)
        check_message(args, 40_000)
        fields = {name: args.get(name) for name in ("text", "blocks", "thread_ts", "metadata")}
        message = self.slack.add_message(id, user=BOT, bot_id=BOT_ID, app_id=APP, **fields)
        self.slack.announce(message)
        return {"channel": id, "ts": message["ts"], "message": message}

    def chat_postephemeral(self, args):
        channel = self._channel(args["channel"], joined=True)
        if args["user"] not in channel.members:
            raise Refused("user_not_in_channel")
        check_message(args, 40_000)
        message = args | {"ts": self.slack.new_ts(), "visible_to": args["user"], "user": BOT}
        # Slack accepts one for a thread without replies, and never shows it.
        if "thread_ts" not in args or channel.threads.get(args["thread_ts"]):
            self.slack.ephemerals.append(message)
        return {"message_ts": message["ts"]}

    def chat_update(self, args):
        message = self._own_message(args, "cant_update_message")
        check_message(args, 4000)
        before = dict(message)
        message |= {name: args[name] for name in ("text", "blocks", "metadata") if name in args}
        self.slack.announce_change(before, message)
        return {"channel": args["channel"], "ts": args["ts"]}

    def chat_delete(self, args):
        message = self._own_message(args, "cant_delete_message")
        del self.slack.channels[args["channel"]].messages[args["ts"]]
        self.slack.announce_change(message, None)
        return {"channel": args["channel"], "ts": args["ts"]}

    def conversations_info(self, args):
        return {"channel": _describe(self._channel(args["channel"], "read"))}

    def conversations_members(self, args):
        return _page("members", sorted(self._channel(args["channel"], "read").members), args)

    def conversations_open(self, args):
        return {"channel": {"id": self.slack.dm(self._user(args["users"])["id"])}}

    def conversations_history(self, args):
        messages = self._channel(args["channel"], "history", joined=True).messages.values()
        return _messages([m for m in reversed(messages) if m.get("thread_ts", m["ts"]) == m["ts"]], args)

    def conversations_replies(self, args):
        if args["ts"] not in self._channel(args["channel"], "history", joined=True).messages:
            raise Refused("thread_not_found")
        return _messages(self.slack.thread(args["channel"], args["ts"]), args)

    def users_conversations(self, args):
        names = {"public_channel": "channels", "private_channel": "groups", "im": "im", "mpim": "mpim"}
        kinds = {names[name] for name in args.get("types", "public_channel").split(",")}
        wanted = {BOT, args.get("user", BOT)}
        channels = [
            channel for channel in self.slack.channels.values() if channel.kind in kinds and wanted <= channel.members
        ]
        return _page("channels", [_describe(channel) for channel in channels], args)

    def users_info(self, args):
        return {"user": self._user(args["user"])}

    def users_list(self, args):
        return _page("members", [user for user in self.slack.users.values() if user["team_id"] == TEAM], args)

    def files_info(self, args):
        if args["file"] not in self.slack.files:
            raise Refused("file_not_found")
        return {"file": self.slack.files[args["file"]][0]}

    def views_open(self, args):
        view, user = self._view(args, "modal"), self._spend_trigger(args)
        self.slack.modals[user] = [view]
        return {"view": view}

    def views_push(self, args):
        view, user = self._view(args, "modal"), self._spend_trigger(args)
        if not 1 <= len(self.slack.modals[user]) < 3:
            raise Refused("push_limit_reached", "no modal is open, or three are")
        self.slack.modals[user].append(view)
        return {"view": view}

    def views_update(self, args):
        for stack in self.slack.modals.values():
            for index, view in enumerate(stack):
                if args.get("view_id", args.get("external_id", "")) in (view["id"], view.get("external_id")):
                    if args.get("hash", view["hash"]) != view["hash"]:
                        raise Refused("hash_conflict")
                    stack[index] = self._view(args, "modal", view)
                    return {"view": stack[index]}
        raise Refused("not_found")

    def views_publish(self, args):
        view = self.slack.homes[self._user(args["user_id"])["id"]] = self._view(args, "home")
        return {"view": view}

    def _view(self, args, kind, replaces=None):
        try:
            check_view(args["view"], kind)
        except Invalid as problem:
            raise Refused("invalid_arguments", problem) from None
        return self.slack.stored_view(args["view"], replaces)

    def _spend_trigger(self, args):
        trigger = self.slack.triggers.get(args.get("trigger_id"))
        if trigger is None:
            raise Refused("invalid_trigger_id", "no such trigger")
        if "spent_after" in trigger:
            raise Refused("exchanged_trigger_id", "a trigger was used twice")
        trigger["spent_after"] = time.monotonic() - trigger["made_at"]
        if trigger["spent_after"] > self.slack.deadline:
            raise Refused("expired_trigger_id")
        return trigger["user"]

    def _user(self, id):
        if id not in self.slack.users:
            raise Refused("user_not_found")
        return self.slack.users[id]

    def _channel(self, id, scope=None, joined=False):
        channel = self.slack.channels.get(id)
        if channel is None or (channel.kind != "channels" and BOT not in channel.members):
            raise Refused("channel_not_found")
        if scope and f"{channel.kind}:{scope}" not in self.slack.scopes:
            raise Refused("missing_scope")
        if joined and BOT not in channel.members:
            raise Refused("not_in_channel")
        return channel

    def _own_message(self, args, error):
        message = self._channel(args["channel"], joined=True).messages.get(args["ts"])
        if message is None:
            raise Refused("message_not_found")
        if message.get("bot_id") != BOT_ID:
            raise Refused(error, "not the bot's message")
        return message


def _describe(channel):
    return {
        "id": channel.id,
        "name": channel.id[1:].lower(),
        "is_member": BOT in channel.members,
        "is_private": channel.kind in ("groups", "mpim"),
        "is_im": channel.kind == "im",
        "is_mpim": channel.kind == "mpim",
        "is_ext_shared": channel.shared,
    }


def _messages(messages, args):
    oldest, latest = float(args.get("oldest", 0)), float(args.get("latest", "inf"))
    hidden = {"channel"} if args.get("include_all_metadata") in ("1", "true", True) else {"channel", "metadata"}
    within = [
        message for message in messages if oldest < float(message["ts"]) < latest or message["ts"] == args.get("ts")
    ]
    return _page("messages", [{key: message[key] for key in message.keys() - hidden} for message in within], args)


def _page(name, items, args):
    start = int(args.get("cursor") or 0)
    end = start + min(int(args.get("limit", 100)), PAGE)
    return {name: items[start:end], "response_metadata": {"next_cursor": str(end) if end < len(items) else ""}}
