"""What a team knows, as readers produce it and the store keeps it."""

import hashlib
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

DEFAULT_COLLECTION = "general"


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


class Link(NamedTuple):
    """Words of a text that lead to an address."""

    label: str
    url: str


class Prompt(NamedTuple):
    """A follow-up that an entry offers: a button's label and the id of the entry it leads to."""

    label: str
    entry: str


@dataclass(frozen=True)
class FaqEntry:
    id: str
    questions: tuple[str, ...]
    answer: str  # Markdown
    link: str | None = None
    page: str | None = None  # id of the document it was found in; answers then give that as their source
    prompts: tuple[Prompt, ...] = ()
    context_only: bool = False  # offered only after an entry that has it as a prompt
    always_person: bool = False
    owner: str | None = None
    review_by: date | None = None


@dataclass(frozen=True)
class Block:
    """Text with no markup. An item starts with its indent and marker; a row is "Header: cell; Header: cell"."""

    kind: Literal["paragraph", "item", "row", "code"]
    text: str
    links: tuple[Link, ...] = ()


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]  # outermost first, without the document's title
    blocks: tuple[Block, ...]
    link: str | None = None
    page: int | None = None


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    sections: tuple[Section, ...]
    keywords: tuple[str, ...] = ()  # its authors' search terms, as in front matter
