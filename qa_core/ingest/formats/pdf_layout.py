"""Headings, paragraphs and lists, worked out from where a PDF's lines stand and how they are set."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from qa_core.content import Block, Link
from qa_core.ingest.contents import is_question
from qa_core.ingest.formats.text import ITEM, LABEL, STOPS, item_block
from qa_core.ingest.outline import MINOR_LEVEL, QUESTION_CHARACTERS, Heading, PageStart, Part

HEADING_CHARACTERS = 120
COLUMN_POINTS = 200
SHORTEST_FULL_LINE = 25
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(page )?(\d{1,4}|[ivx]{1,4})( ?(of|/) ?\d+)?[-– ]*")
_CONTENTS_LINE = re.compile(r"\. ?\. ?\. ?\. ?\. ?\w{1,4}$")
Style = tuple[float, str]


@dataclass(frozen=True)
class Line:
    text: str
    page: int
    left: float = 0
    right: float = 0
    top: float = 0
    size: float = 0
    font: str = ""
    is_uniform: bool = False  # all in one size and font
    in_margin: bool = False
    links: tuple[Link, ...] = ()
    row: Block | None = None

    @property
    def style(self) -> Style:
        return self.size, self.font

    @property
    def column(self) -> tuple[int, int]:
        return self.page, int(self.left // COLUMN_POINTS)


def pdf_outline(lines: Sequence[Line]) -> Iterator[Part]:
    lines = _without_furniture(lines)
    layout = _Layout(lines)
    paragraphs = [[line] for line in lines[:1]]
    for previous, line in pairwise(lines):
        if layout.continues(previous, line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    joined = [layout.joined(paragraph) for paragraph in paragraphs]
    styles = dict.fromkeys(line.style for line in joined if layout.is_heading(line))
    levels = {style: level for level, style in enumerate(sorted(styles, key=lambda style: -style[0]), 1)}
    page, indents = 0, list[float]()
    for line in joined:
        if line.page != page:
            yield PageStart(page := line.page)
        if line.row:
            yield line.row
        elif layout.is_heading(line):
            yield Heading(min(levels[line.style], MINOR_LEVEL), line.text)
        elif item := ITEM.match(line.text):
            indents = [*(outer for outer in indents if outer < line.left - 4), line.left]
            yield replace(item_block(line.text[item.end() :], len(indents) - 1, item[1]), links=line.links)
        else:
            indents = []
            yield Block("paragraph", line.text, line.links)


class _Layout:
    def __init__(self, lines: Sequence[Line]) -> None:
        styles: Counter[Style] = Counter()
        for line in lines:
            styles[line.style] += 0 if line.row else len(line.text)
        self.body = max(styles, key=styles.__getitem__, default=(0, ""))
        self.rights: dict[tuple[int, int], float] = defaultdict(float)  # how far each column's lines reach
        for line in lines:
            self.rights[line.column] = max(self.rights[line.column], line.right)
        steps = [round(b.top - a.top) for a, b in pairwise(lines) if b.text[0].islower() and a.style == self.body]
        self.spacing = Counter(steps).most_common(1)[0][0] / (self.body[0] or 1) if steps else 1.3
        self.words = {word for line in lines for word in re.findall(r"\w+", line.text.lower())}

    def stands_out(self, line: Line) -> bool:
        size, font = self.body
        return line.is_uniform and (line.size >= size + 1 or (line.size >= size and line.font != font))

    def is_heading(self, line: Line) -> bool:
        if not self.stands_out(line) or line.links or not any(map(str.isalpha, line.text)):
            return False
        if is_question(line.text):
            return len(line.text) <= QUESTION_CHARACTERS
        is_larger, item = line.size > self.body[0], ITEM.match(line.text)
        if item and not (item[1] and (is_larger or "bold" in line.font.lower())):
            return False
        return len(line.text) <= HEADING_CHARACTERS and not line.text.endswith((".", ",") if is_larger else STOPS)

    def continues(self, previous: Line, line: Line) -> bool:
        if previous.row or line.row or abs(previous.size - line.size) >= 1 or ITEM.match(line.text):
            return False
        unfinished = not previous.text.endswith(STOPS) and line.text[0].islower()
        if line.page != previous.page or line.top < previous.top:
            return unfinished
        step = (line.top - previous.top) / (line.size or 1)
        is_display = previous.style == line.style and line.size > 2 * self.body[0]  # as on a cover
        if (unfinished or is_display) and step < self.spacing + 0.8:
            return True
        if LABEL.match(line.text) or step > max(self.spacing, 1.2) + 0.25:
            return False
        if self.stands_out(previous) != self.stands_out(line) and previous.is_uniform and line.is_uniform:
            return False
        next_word = (line.right - line.left) * (len(line.text.split()[0]) + 3) / len(line.text)
        was_full = previous.right + next_word + 2 * line.size > self.rights[previous.column]
        is_long = len(previous.text) > SHORTEST_FULL_LINE  # on a page of short lines, the longest is not full
        ends_question = is_question(previous.text) and not self.stands_out(line)
        return was_full and is_long and not ends_question

    def joined(self, lines: Sequence[Line]) -> Line:
        pieces = [lines[0].text]
        for previous, line in pairwise(lines):
            head, tail = re.search(r"\b(\w+)-$", previous.text), re.match(r"\w+", line.text)
            if head and tail and (head[1] + tail[0]).lower() in self.words:
                pieces[-1] = pieces[-1][:-1]
            pieces += [line.text] if head else [" ", line.text]
        is_uniform = all(line.is_uniform and line.style == lines[0].style for line in lines)
        links = tuple(link for line in lines for link in line.links)
        return replace(lines[0], text="".join(pieces), is_uniform=is_uniform, links=links)


def _without_furniture(lines: Sequence[Line]) -> list[Line]:
    """Without running heads and feet, page numbers and the table of contents."""

    def pattern(line: Line) -> tuple[str, int]:
        return re.sub(r"\b(\d+|[ivx]+)\b", "0", line.text), round(line.top / 10)

    pages = defaultdict(set)
    for line in lines:
        if line.in_margin:
            pages[pattern(line)].add(line.page)
    often = max(2, len({line.page for line in lines}) / 3)
    return [
        line
        for line in lines
        if not (line.in_margin and (len(pages[pattern(line)]) >= often or _PAGE_NUMBER.fullmatch(line.text)))
        and not _CONTENTS_LINE.search(line.text)
    ]
