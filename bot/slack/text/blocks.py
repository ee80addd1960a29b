"""Block Kit, within its limits. Only `mention` can notify anyone."""

import html
import re
from dataclasses import dataclass
from typing import Any

Block = dict[str, Any]

SECTION_LIMIT = 3000
LABEL_LIMIT = 75


@dataclass(frozen=True)
class Content:
    text: str  # plain: for notifications, screen readers, and when the blocks are refused
    blocks: list[Block]
    tags: tuple[str, ...] = ()  # mentions that must survive the loss of the blocks


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def shorten(text: str, limit: int) -> str:
    """At a word's end where one is near. Slack counts an emoji as two characters."""
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * limit:
        return text
    kept = units[: 2 * (limit - 1)].decode("utf-16-le", "ignore")
    return re.sub(r"\s+\S{0,20}$", "", kept) + "…"


def escape_within(text: str, limit: int) -> str:
    return re.sub(r"&\w*…$", "…", shorten(escape(text), limit))


def mention(id: str) -> str:
    if re.fullmatch(r"[UW][A-Z0-9]{2,}", id):
        return f"<@{id}>"
    return f"<!subteam^{id}>" if re.fullmatch(r"S[A-Z0-9]{6,}", id) else escape(id)


def plain(text: str, limit: int = SECTION_LIMIT) -> Block:
    return {"type": "plain_text", "text": shorten(text.strip() or "…", limit)}


def mrkdwn(text: str) -> Block:
    # Without `verbatim`, Slack turns a plain "@here" into a mention.
    return {"type": "mrkdwn", "text": shorten(text, SECTION_LIMIT), "verbatim": True}


def section(text: str) -> Block:
    return {"type": "section", "text": mrkdwn(text)}


def context(text: str) -> Block:
    return {"type": "context", "elements": [mrkdwn(text)]}


def button(label: str, action_id: str, value: str, style: str | None = None) -> Block:
    made = {"type": "button", "text": plain(label, LABEL_LIMIT), "action_id": action_id, "value": value}
    return made | {"style": style} if style else made


def actions(*elements: Block) -> Block:
    return {"type": "actions", "elements": list(elements)}


def notice(text: str, *more: Block) -> Content:
    return Content(text, [{"type": "section", "text": plain(text)}, *more])
