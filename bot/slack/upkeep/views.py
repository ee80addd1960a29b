"""The pieces that modals and App Home are made of."""

import json
from datetime import date
from typing import Any

from bot.slack.text import blocks
from bot.slack.text.blocks import Block, mention, plain, shorten
from bot.slack.text.rich import Line, Run, rich_text
from qa_core.curation.history import RevisionRow
from qa_core.store.knowledge import CollectionRow

View = dict[str, Any]

PREFIX = "upkeep_"
EXCERPT = 300
_TITLE_LIMIT = 24
_NOTICE = "notice"


def modal(title: str, *parts: Block) -> View:
    return {"type": "modal", "title": plain(title, _TITLE_LIMIT), "close": plain("Close"), "blocks": list(parts)}


def form(title: str, parts: list[Block], *, submit: str, route: str, value: Any) -> View:
    sending = {"submit": plain(submit), "callback_id": PREFIX + route, "private_metadata": json.dumps({"value": value})}
    return modal(title, *parts) | {"close": plain("Cancel")} | sending


def done(text: str, *more: Block) -> View:
    return modal("Done", notice(text), *more)


def with_notice(view: View, text: str) -> View:
    """The same view under a new first line. Slack keeps what was typed into inputs whose ids are unchanged."""
    kept = ("type", "title", "close", "submit", "callback_id", "private_metadata")
    parts = [part for part in view["blocks"] if part.get("block_id") != _NOTICE]
    return {name: view[name] for name in kept if view.get(name)} | {"blocks": [notice(text), *parts]}


def notice(text: str) -> Block:
    return paragraph(text) | {"block_id": _NOTICE}


def notice_of(view: View) -> str | None:
    return next((part["text"]["text"] for part in view["blocks"] if part.get("block_id") == _NOTICE), None)


def paragraph(text: str) -> Block:
    return {"type": "section", "text": plain(text)}


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def quoted(title: str, body: str = "", limit: int = EXCERPT) -> Block:
    """People's words, shown literally."""
    runs = (Run(shorten(title, EXCERPT), frozenset({"bold"})), Run(body and "\n" + shorten(body, limit)))
    return rich_text([Line(runs)])


def button(label: str, route: str, value: Any = None, *, style: str | None = None, confirm: str | None = None) -> Block:
    """Slack wants the action ids in a block to differ, so the label is part of the id."""
    made = blocks.button(label, f"{PREFIX}{route} {label}", json.dumps(value, ensure_ascii=False), style)
    if confirm:
        made["confirm"] = {
            "title": plain("Are you sure?"),
            "text": plain(confirm, 300),
            "confirm": plain(label),
            "deny": plain("Cancel"),
        }
    return made


def details(*facts: str | bool | None) -> Block:
    """Each fact is mrkdwn; those that are false are left out."""
    return blocks.context(" · ".join(fact for fact in facts if isinstance(fact, str) and fact))


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def sizes(entries: int, documents: int) -> str:
    return f"{counted(entries, 'FAQ entry', 'FAQ entries')}, {counted(documents, 'document')}"


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def change_made(revision: RevisionRow) -> str:
    return f"{revision.action.capitalize()} by {mention(revision.editor)} on {day(revision.created_at)}"


def readers_of(collection: CollectionRow) -> str:
    if collection.restricted:
        return f"restricted to {counted(len(collection.channels), 'channel')}"
    return "everyone, guests too" if collection.open_to_guests else "all full members"
