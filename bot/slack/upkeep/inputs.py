"""Form fields, and reading back what was put into them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from bot.slack.text.blocks import LABEL_LIMIT, Block, plain, shorten
from bot.slack.upkeep.editors import MEMBER_ID
from qa_core.errors import ThreadQAError

MOST_OPTIONS = 100
PART = 2_500  # an input holds 3,000 characters; the rest is room to type
LONGEST_TEXT = 40_000
# Between two parts. It belongs to neither, as Slack might trim it.
_GAP = re.compile(r"(?<=\S)\s{1,30}(?=\S)")


def field(name: str, label: str, element: Block, *, hint: str = "", optional: bool = False) -> Block:
    """What is empty is left out of the element: Slack refuses an empty initial value."""
    element = {key: value for key, value in element.items() if value} | {"action_id": name}
    made = {"type": "input", "block_id": name, "label": plain(label), "element": element, "optional": optional}
    return made | {"hint": plain(hint)} if hint else made


def line(name: str, label: str, text: str = "", **more: Any) -> Block:
    return field(name, label, {"type": "plain_text_input", "initial_value": shorten(text, PART)}, **more)


def long_text(name: str, label: str, text: str, *, hint: str = "", optional: bool = False) -> Iterator[Block]:
    """In as many inputs as it takes. Each one's id holds the white space that stood before it."""
    if len(text) > LONGEST_TEXT:
        raise ThreadQAError(
            f"This text has {len(text):,} characters, and a Slack form holds {LONGEST_TEXT:,}. "
            "Change it in its file, or with `threadqa faq edit`."
        )
    for number, (gap, part) in enumerate(_parts(text)):
        element = {"type": "plain_text_input", "multiline": True, "initial_value": part}
        if number:
            yield field(f"{name} {number:03} {gap.encode().hex()}", f"{label}, continued", element, optional=True)
        else:
            yield field(name, label, element, hint=hint, optional=optional)


def one_of(name: str, label: str, labels: Mapping[str, str], chosen: str | None, **more: Any) -> Block:
    return field(name, label, _single_choice("radio_buttons", labels, chosen), **more)


def menu(name: str, label: str, labels: Mapping[str, str], chosen: str | None, **more: Any) -> Block:
    return field(name, label, _single_choice("static_select", labels, chosen), **more)


def ticks(name: str, label: str, labels: Mapping[str, str], ticked: Collection[str], **more: Any) -> Block:
    options = _options(labels)
    initial = [option for option in options if option["value"] in ticked]
    element = {"type": "checkboxes", "options": options, "initial_options": initial}
    return field(name, label, element, optional=True, **more)


def people(name: str, label: str, ids: Sequence[str], *, most: int | None = None, **more: Any) -> Block:
    members = list(filter(MEMBER_ID.fullmatch, ids))
    element = {"type": "multi_users_select", "initial_users": members, "max_selected_items": most}
    return field(name, label, element, optional=True, **more)


def channels(name: str, label: str, ids: Sequence[str], **more: Any) -> Block:
    kinds = {"include": ["public", "private"]}
    element = {"type": "multi_conversations_select", "initial_conversations": list(ids), "filter": kinds}
    return field(name, label, element, optional=True, **more)


def calendar(name: str, label: str, chosen: date | None, **more: Any) -> Block:
    element = {"type": "datepicker", "initial_date": chosen and chosen.isoformat()}
    return field(name, label, element, optional=True, **more)


class Form:
    """A field that is missing reads as empty."""

    def __init__(self, values: dict[str, dict[str, Any]]) -> None:
        self._values = {name: value for block in values.values() for name, value in block.items()}

    def text(self, name: str) -> str:
        text = self._get(name, "value") or ""
        for part in sorted(part for part in self._values if part.startswith(f"{name} ")):
            if more := self._get(part, "value"):
                text += bytes.fromhex(part.split(" ")[2]).decode() + more
        return text

    def choice(self, name: str) -> str:
        return (self._get(name, "selected_option") or {}).get("value", "")

    def ticked(self, name: str) -> set[str]:
        return {option["value"] for option in self._get(name, "selected_options") or ()}

    def people(self, name: str, before: Sequence[str] = ()) -> list[str]:
        """With those from `before` that the field could not show: groups, and contacts outside Slack."""
        return [*(self._get(name, "selected_users") or ()), *(id for id in before if not MEMBER_ID.fullmatch(id))]

    def channels(self, name: str) -> list[str]:
        return self._get(name, "selected_conversations") or []

    def day(self, name: str) -> date | None:
        chosen = self._get(name, "selected_date")
        return chosen and date.fromisoformat(chosen)

    def _get(self, name: str, key: str) -> Any:
        return self._values.get(name, {}).get(key)


def _parts(text: str) -> Iterator[tuple[str, str]]:
    # Slack counts an emoji as two characters.
    gap, room = "", PART // 2 if max(text, default="") > "\uffff" else PART
    while len(text) > room:
        gaps = _GAP.finditer(text, room // 2, room)
        found = max(gaps, key=lambda match: (min(match[0].count("\n"), 2), match.start()), default=None)
        end, start = found.span() if found else (room, room)
        yield gap, text[:end]
        gap, text = text[end:start], text[start:]
    yield gap, text


def _single_choice(kind: str, labels: Mapping[str, str], chosen: str | None) -> Block:
    options = _options(labels)
    initial = next((option for option in options if option["value"] == chosen), None)
    others = [option for option in options if option is not initial]
    shown = options if len(options) <= MOST_OPTIONS else [*filter(None, [initial]), *others][:MOST_OPTIONS]
    return {"type": kind, "options": shown, "initial_option": initial}


def _options(labels: Mapping[str, str]) -> list[Block]:
    return [{"text": plain(label, LABEL_LIMIT), "value": value} for value, label in labels.items()]
