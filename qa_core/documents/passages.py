"""Cutting a document into passages along its own structure."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from qa_core.content import Block, Document, Link, Section, digest
from qa_core.text import Span, hashed, sentence_spans, stems

PASSAGE_CHARACTERS = 800
SHORT_CHARACTERS = 250  # a piece this short joins its neighbour
SENTENCE_CHARACTERS = 480  # a longer one is cut, so that any sentence fits in a quote
HEADING_CHARACTERS = 200


@dataclass(frozen=True)
class Passage:
    title: str
    headings: tuple[str, ...]
    blocks: tuple[Block, ...]
    link: str | None = None
    page: int | None = None
    keywords: tuple[str, ...] = ()

    @cached_property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @cached_property
    def heading(self) -> str:
        return " / ".join(filter(None, (self.title[:HEADING_CHARACTERS], *self.headings[-2:])))[:HEADING_CHARACTERS]

    @property
    def search_text(self) -> str:
        return f"{self.heading}\n{self.text}"

    @property
    def digest(self) -> str:
        """Of all that its vectors depend on."""
        return digest(f"{self.search_text}\0{[span for span, _ in self.sentences]}")

    @cached_property
    def sentences(self) -> list[tuple[Span, Block]]:
        """Where each sentence lies in `text`, and the block that it is part of."""
        found, offset = [], 0
        for block in self.blocks:
            found += [((offset + start, offset + end), block) for start, end in _pieces(block)]
            offset += len(block.text) + 1
        return found

    def terms(self) -> np.ndarray:
        """Hashed stems in order: of the outer headings, the innermost, then each sentence, each ended by a 0."""
        *outer, innermost = (self.title, *self.headings)
        sentences = (self.text[start:end] for (start, end), _ in self.sentences)
        parts = (" ".join((*outer, *self.keywords)), innermost, *sentences)
        return hashed([term for part in parts for term in (*stems(part), "")])

    def to_json(self) -> str:
        blocks = [(block.kind, block.text, block.links) for block in self.blocks]
        return json.dumps([self.title, self.headings, blocks, self.link, self.page, self.keywords], ensure_ascii=False)

    @classmethod
    def from_json(cls, content: str) -> "Passage":
        title, headings, blocks, link, page, keywords = json.loads(content)
        blocks = tuple(Block(kind, text, tuple(map(Link._make, links))) for kind, text, links in blocks)
        return cls(title, tuple(headings), blocks, link, page, tuple(keywords))


def split_passages(document: Document) -> list[Passage]:
    return [
        Passage(document.title, section.headings, tuple(blocks), section.link, section.page, document.keywords)
        for section in document.sections
        for blocks in _pack(section)
    ]


def _pack(section: Section) -> list[list[Block]]:
    packed: list[list[Block]] = []
    for group in _groups(section):
        sizes = (_size(packed[-1]), _size(group)) if packed else None
        if sizes and min(sizes) < SHORT_CHARACTERS and sum(sizes) <= PASSAGE_CHARACTERS:
            packed[-1] += group
        else:
            packed.append(group)
    return packed


def _groups(section: Section) -> Iterator[list[Block]]:
    """Blocks that belong together: a paragraph, or a run of a list or table with its lead-in."""
    blocks = [part for block in section.blocks for part in _split_block(block)]
    lead: list[Block] = []
    for is_prose, run in groupby(blocks, key=lambda block: block.kind == "paragraph"):
        if is_prose:
            *earlier, last = run
            yield from ([block] for block in earlier)
            lead = [last]
            continue
        if lead and _size(lead) > SHORT_CHARACTERS:
            yield lead
            lead = [_cut(lead[0], *_pieces(lead[0])[-1])] if lead[0].text.endswith(":") else []
        group = list(lead)
        for block in run:
            if len(group) > len(lead) and _size([*group, block]) > PASSAGE_CHARACTERS:
                yield group
                group = [repeated for repeated in lead if repeated.text.endswith(":")]
                lead = list(group)
            group.append(block)
        yield group
        lead = []
    if lead:
        yield lead


def _split_block(block: Block) -> list[Block]:
    """A long block, as parts of about equal length that end with sentences."""
    if not block.text.strip():
        return []
    if len(block.text) <= PASSAGE_CHARACTERS:
        return [block]
    target = len(block.text) / math.ceil(len(block.text) / PASSAGE_CHARACTERS)
    parts = (list(part) for _, part in groupby(_pieces(block), key=lambda piece: sum(piece) / 2 // target))
    return [_cut(block, part[0][0], part[-1][1]) for part in parts]


def _pieces(block: Block) -> list[Span]:
    """A row or a snippet of code is one piece, as it means little in parts."""
    whole = block.kind in ("row", "code") and block.text.strip()
    pieces: list[Span] = []
    for start, end in [(0, len(block.text))] if whole else sentence_spans(block.text):
        cuts = [start]
        while end - cuts[-1] > SENTENCE_CHARACTERS:
            cuts.append(_best_cut(block.text, cuts[-1]))
        pieces += pairwise([*cuts, end])
    return pieces


def _best_cut(text: str, start: int) -> int:
    limit = start + SENTENCE_CHARACTERS
    for separator in ("\n", "; ", ". ", ", ", " "):
        if (found := text.rfind(separator, start + SENTENCE_CHARACTERS // 3, limit)) >= 0:
            return found + len(separator)
    return limit


def _cut(block: Block, start: int, end: int) -> Block:
    text = block.text[start:end]
    return Block(block.kind, text, tuple(link for link in block.links if link.label in text))


def _size(blocks: list[Block]) -> int:
    return sum(len(block.text) + 1 for block in blocks)
