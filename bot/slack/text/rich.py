"""Slack's rich text. Its words are literal, so no stored character can become markup or a mention."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.slack.text.blocks import Block, shorten
from qa_core.text import sentence_spans

MOST_INDENT = 5
LONGEST_URL = 2000
_RUN_COST = 12  # Slack's limit on a message counts markup too
_ADDRESS_OR_EMOJI = re.compile(r"""(https?://[^\s<>]*[^\s<>.,;:!?'")\]]|(?<!\S):(?:[a-z][\w+-]*|[+-]1):(?![\w:]))""")
_LINKABLE = re.compile(r"(?:https?://|mailto:|tel:|slack://)\S+", re.IGNORECASE)


@dataclass(frozen=True)
class Run:
    text: str
    styles: frozenset[str] = frozenset()  # of "bold", "italic", "strike" and "code"
    url: str | None = None

    @property
    def link(self) -> str | None:
        """A relative address leads nowhere from Slack."""
        return self.url if self.url and len(self.url) <= LONGEST_URL and _LINKABLE.fullmatch(self.url) else None

    @property
    def cost(self) -> int:
        return len(self.text) + len(self.link or "") + _RUN_COST


@dataclass(frozen=True)
class Line:
    runs: tuple[Run, ...]
    kind: Literal["paragraph", "item", "code", "quote"] = "paragraph"
    indent: int = 0
    number: int | None = None  # in a numbered list


def fit(lines: Sequence[Line], limit: int) -> tuple[list[Line], bool]:
    """The lines that fit, ending with a paragraph or a sentence if possible, and whether any text was left out."""
    kept, room = [], limit
    for line in lines:
        cost = sum(run.cost for run in line.runs)
        if cost > room:
            if room > limit / 2:
                kept.append(_cut(line, room))
            return kept, True
        kept.append(line)
        room -= cost
    return kept, False


def rich_text(lines: Sequence[Line]) -> Block:
    elements: list[Block] = []
    for line in lines:
        words = [element for run in line.runs for element in _elements(run, line.kind == "code")]
        last = elements[-1] if elements else {}
        if not words:
            continue
        if line.kind == "item":
            shape = {"style": "bullet" if line.number is None else "ordered", "indent": min(line.indent, MOST_INDENT)}
            if line.number == 1 or not shape.items() <= last.items():
                offset = {"offset": line.number - 1} if line.number and line.number > 1 else {}
                elements.append(last := {"type": "rich_text_list", **shape, **offset, "elements": []})
            last["elements"].append({"type": "rich_text_section", "elements": words})
        elif last.get("type") == _CONTAINERS[line.kind] and line.kind != "code":
            last["elements"] += [{"type": "text", "text": "\n\n"}, *words]
        else:
            elements.append({"type": _CONTAINERS[line.kind], "elements": words})
    return {"type": "rich_text", "elements": elements or rich_text([Line((Run("…"),))])["elements"]}


def plain_text(lines: Sequence[Line]) -> str:
    def text(line: Line) -> str:
        marker = "  " * line.indent + ("• " if line.number is None else f"{line.number}. ")
        words = (f"{run.text} ({run.link})" if run.link not in (None, run.text) else run.text for run in line.runs)
        return (marker if line.kind == "item" else "") + "".join(words)

    return "\n".join(map(text, lines))


_CONTAINERS = {"paragraph": "rich_text_section", "quote": "rich_text_quote", "code": "rich_text_preformatted"}


def _elements(run: Run, in_code: bool) -> Iterator[Block]:
    style = {"style": dict.fromkeys(sorted(run.styles), True)} if run.styles else {}
    if run.link:
        yield {"type": "link", "url": run.link, "text": run.text or run.link, **style}
        return
    for index, piece in enumerate(_ADDRESS_OR_EMOJI.split(run.text)):
        if index % 2 and Run(piece, url=piece).link:
            yield {"type": "link", "url": piece, **style}
        elif index % 2 and piece[0] == ":" and not in_code and "code" not in run.styles:
            yield {"type": "emoji", "name": piece.strip(":")}
        elif piece:
            yield {"type": "text", "text": piece, **style}


def _cut(line: Line, room: int) -> Line:
    runs = []
    for run in line.runs:
        if run.cost > room:
            space = room - (run.cost - len(run.text))
            if space > 1:
                runs.append(replace(run, text=_opening(run.text, space, line.kind == "code")))
            break
        runs.append(run)
        room -= run.cost
    return replace(line, runs=tuple(runs))


def _opening(text: str, limit: int, is_code: bool) -> str:
    head = text[: limit + 1]
    ends = [head.rfind("\n")] if is_code else [end for _, end in sentence_spans(head)[:-1]]
    return text[: ends[-1]] if ends and ends[-1] > limit / 2 else shorten(text, limit)
