"""Slack's several events about a message, as one shape."""

import re
from dataclasses import dataclass, field
from typing import Any

from qa_core.ingest.formats.mrkdwn import message_text

_SPOKEN = (None, "thread_broadcast", "file_share", "me_message", "bot_message")


@dataclass(frozen=True)
class Message:
    channel: str
    ts: str
    thread_ts: str | None = None  # None at the top level, even for a thread's first message
    user: str | None = None
    text: str = ""  # as Slack marks it up
    from_bot: bool = False
    edited_at: str | None = None
    files: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, channel: str, found: dict[str, Any]) -> "Message":
        return cls(
            channel,
            found["ts"],
            thread_ts=None if found.get("thread_ts") == found["ts"] else found.get("thread_ts"),
            user=found.get("user"),
            text=message_text(found).replace("\0", ""),
            from_bot=bool(found.get("bot_id")) or found.get("user") == "USLACKBOT",
            edited_at=found.get("edited", {}).get("ts"),
            files=[file["id"] for file in found.get("files", ())],
        )

    @property
    def id(self) -> str:
        return message_id(self.channel, self.ts)

    @property
    def is_direct(self) -> bool:
        return is_direct(self.channel)

    @property
    def lane(self) -> str:
        return self.channel if self.is_direct else message_id(self.channel, self.thread_ts or self.ts)

    @property
    def reply_under(self) -> str | None:
        return self.thread_ts or (None if self.is_direct else self.ts)

    @property
    def version(self) -> float:
        return float(self.edited_at or self.ts)

    @property
    def addressees(self) -> set[str]:
        """The people and groups that it mentions."""
        return set(re.findall(r"<(?:@|!subteam\^)(\w+)[|>]", self.text))

    def without_mention(self, user: str) -> str:
        return re.sub(rf"<@{user}(?:\|[^<>]*)?>(?:[,:](?!\S+:))? ?", "", self.text).strip()


def message_id(channel: str, ts: str) -> str:
    return f"{channel}:{ts}"


def is_direct(channel: str) -> bool:
    """Mentions and button presses do not carry the channel's type."""
    return channel.startswith("D")


def is_spoken(found: dict[str, Any]) -> bool:
    """Not a join, a topic change or the like."""
    return found.get("subtype") in _SPOKEN
