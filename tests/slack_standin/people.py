"""What people do in Slack. Each action returns once it has been acknowledged and `settle` has returned."""

import mimetypes
import time

from tests.slack_standin import forms
from tests.slack_standin.block_kit import check_view
from tests.slack_standin.delivering import Delivering
from tests.slack_standin.workspace import APP, BOT, TEAM


class Slack(Delivering):
    def __init__(self, tls=None):
        super().__init__(tls)
        self.settle = lambda: None
        self.patience = 120

    def say(self, user, channel, text, thread_ts=None, files=None, **fields):
        assert user is None or user in self.channels[channel].members, f"{user} is not in {channel}"
        fields = ({"subtype": "file_share", "files": files} if files else {}) | fields
        message = self.add_message(channel, user=user, text=text, thread_ts=thread_ts, **fields)
        self.finish(self.announce(message))
        return message

    def mention(self, user, channel, text, thread_ts=None):
        return self.say(user, channel, f"<@{BOT}> {text}".strip(), thread_ts)

    def edit(self, message, text):
        before = dict(message)
        message |= {"text": text, "edited": {"user": message["user"], "ts": self.new_ts()}}
        self.finish(self.announce_change(before, message))

    def delete(self, message):
        messages, after = self.channels[message["channel"]].messages, None
        if len(self.thread(message["channel"], message["ts"])) > 1:
            kept = {name: message[name] for name in ("type", "channel", "ts", "thread_ts")}
            after = messages[message["ts"]] = kept | {
                "subtype": "tombstone",
                "user": "USLACKBOT",
                "text": "This message was deleted.",
            }
        else:
            del messages[message["ts"]]
        self.finish(self.announce_change(message, after))

    def react(self, user, message, name, remove=False):
        item = {"type": "message", "channel": message["channel"], "ts": message["ts"]}
        kind = "reaction_removed" if remove else "reaction_added"
        self.finish(
            self.emit({"type": kind, "user": user, "reaction": name, "item": item, "item_user": message["user"]})
        )

    def join(self, user, channel):
        self.channels[channel].members.add(user)
        self.finish(self.emit({"type": "member_joined_channel", "user": user, "channel": channel}))

    def leave(self, user, channel):
        self.channels[channel].members.remove(user)
        self.finish(self.emit({"type": "member_left_channel", "user": user, "channel": channel}))

    def change_user(self, user, **fields):
        self.users[user] |= fields
        self.finish(self.emit({"type": "user_change", "user": self.users[user]}))

    def add_file(self, name, data):
        id = self.new_id("F")
        info = {"id": id, "name": name, "size": len(data), "mimetype": mimetypes.guess_type(name)[0] or "text/plain"}
        info |= dict.fromkeys(("url_private", "url_private_download"), f"{self.url}/files/{id}")
        self.files[id] = (info, data)
        return info

    def open_home(self, user, tab="home"):
        self.finish(self.emit({"type": "app_home_opened", "user": user, "channel": self.dm(user), "tab": tab}))
        return self.home(user)

    def command(self, user, channel, text):
        payload = {
            "command": self.manifest["features"]["slash_commands"][0]["command"],
            "text": text,
            "team_id": TEAM,
            "user_id": user,
            "channel_id": channel,
            "trigger_id": self.new_trigger(user),
            "response_url": self._response_url(user, channel),
        }
        return self.finish([self.send("slash_commands", payload)])

    def shortcut(self, user, message, callback_id):
        assert callback_id in [shortcut["callback_id"] for shortcut in self.manifest["features"]["shortcuts"]]
        channel = message["channel"]
        about = {
            "callback_id": callback_id,
            "message": message,
            "message_ts": message["ts"],
            "channel": {"id": channel},
        }
        return self._interact("message_action", user, about | {"response_url": self._response_url(user, channel)})

    def click(self, user, surface, name, nth=0, choose=None):
        """`surface` is a message or a view; `name` is a button's label or a control's action_id."""
        found = [
            (block, element)
            for block, element in forms.controls(surface)
            if name in (element["action_id"], element.get("text", {}).get("text"))
        ]
        assert len(found) > nth, f"no {name!r} among {[element['action_id'] for _, element in forms.controls(surface)]}"
        block, element = found[nth]
        action = {"action_id": element["action_id"], "block_id": block.get("block_id", "b"), "action_ts": self.new_ts()}
        about = {"actions": [action | forms.reading(element, choose)]}
        if surface.get("type") in ("modal", "home"):
            entered = {} if choose is None or element["type"] == "overflow" else {block["block_id"]: choose}
            view = surface | {"state": forms.state(surface, entered)}
            about |= {"view": view, "container": {"type": "view", "view_id": surface["id"]}}
        else:
            channel, ephemeral = surface["channel"], "visible_to" in surface
            assert surface.get("visible_to", user) == user and user in self.channels[channel].members, (
                f"{user} cannot see it"
            )
            about |= {
                "container": {
                    "type": "message",
                    "message_ts": surface["ts"],
                    "channel_id": channel,
                    "is_ephemeral": ephemeral,
                },
                "channel": {"id": channel},
                "response_url": self._response_url(user, channel, surface),
                **({} if ephemeral else {"message": surface}),
            }
        return self._interact("block_actions", user, about)

    def submit(self, user, values=None):
        stack = self.modals[user]
        view = stack[-1]
        payload = self._interaction(
            "view_submission", user, {"view": view | {"state": forms.state(view, values or {}, True)}}
        )
        answer = self.send("interactive", payload).result(self.patience)
        action = answer.get("response_action")
        if action == "errors":
            inputs = {block["block_id"] for block in view["blocks"] if block["type"] == "input"}
            assert set(answer["errors"]) <= inputs, "an error names no input block"
        elif action in ("update", "push"):
            check_view(answer["view"], "modal")
            stack.append(self.stored_view(answer["view"], stack.pop() if action == "update" else None))
        else:
            del stack[0 if action == "clear" else -1 :]
        self.settle()
        return answer

    def finish(self, futures):
        answers = [future.result(self.patience) for future in futures]
        self.settle()
        return answers[0] if answers else None

    def _interact(self, kind, user, about):
        return self.finish([self.send("interactive", self._interaction(kind, user, about))])

    def _interaction(self, kind, user, about):
        person = {"id": user, "team_id": self.users[user]["team_id"]}
        return {
            "type": kind,
            "team": {"id": TEAM},
            "api_app_id": APP,
            "user": person,
            "trigger_id": self.new_trigger(user),
            **about,
        }

    def new_trigger(self, user):
        self.triggers[id := self.new_id("trigger")] = {"user": user, "made_at": time.monotonic()}
        return id

    def _response_url(self, user, channel, message=None):
        id = self.new_id("response")
        self.response_urls[id] = {
            "user": user,
            "channel": channel,
            "message": message,
            "uses": 0,
            "made_at": time.monotonic(),
        }
        return f"{self.url}/respond/{id}"
