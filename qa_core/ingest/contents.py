"""What goes into a reader, and what comes out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

import chardet
import regex

from qa_core.content import Document, FaqEntry, Prompt, digest
from qa_core.errors import ThreadQAError

ID_CHARACTERS = 400  # PostgreSQL cannot index much more, with a file's path before it
SLUG_CHARACTERS = 60
SUBSTANTIAL_BYTES = 30
_UNSTORABLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c]")


@dataclass(frozen=True)
class ReadOptions:
    base_url: str | None = None
    question_column: str | None = None
    answer_column: str | None = None


@dataclass(frozen=True)
class SourceFile:
    name: str  # its path below the source, with forward slashes
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def title(self) -> str:
        """The name as words, without the id that Notion appends."""
        stem = re.sub(r" [0-9a-f]{32}(_all)?$", "", PurePosixPath(self.name).stem)
        return stem if " " in stem else re.sub(r"[-_]+", " ", stem).strip()

    def text(self) -> str:
        data = self.read()
        found = chardet.detect(
            data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
        )
        try:
            return clean(data.decode(found["encoding"] or "utf-8"))
        except UnicodeDecodeError:
            raise ThreadQAError("It is not text in a known encoding. Save it as UTF-8.") from None


@dataclass(frozen=True)
class Skip:
    file: str
    reason: str
    place: str | None = None  # "row 7", "line 3", "page 2"
    failed: bool = True  # false where nothing that the user meant to import was left out

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.file, self.place)))}: {self.reason}"


@dataclass(frozen=True)
class Draft:
    origin: str
    question: str
    answer: str
    author: str | None


@dataclass
class Contents:
    entries: list[FaqEntry] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    synonyms: list[list[str]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    skips: list[Skip] = field(default_factory=list)
    collections: dict[str, str] = field(default_factory=dict)  # of the entries that name their own, by id
    spared: set[str] = field(default_factory=set)  # ids and questions of faulty rows, whose entries must stay
    withdrawn: bool = False  # it is empty on purpose, so what it held before must go

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.documents or self.synonyms or self.drafts)

    def extend(self, other: "Contents") -> None:
        self.entries += other.entries
        self.documents += other.documents
        self.synonyms += other.synonyms
        self.drafts += other.drafts
        self.skips += other.skips
        self.collections |= other.collections


def clean(text: str) -> str:
    """With plain line breaks, and without the characters that databases and tokenizers refuse."""
    text = _LINE_BREAK.sub("\n", text)
    return _UNSTORABLE.sub("", re.sub(r"(?<=\w)[\x00-\x08\x0e-\x1a]+(?=\w)", " ", text))


def one_line(text: str) -> str:
    return " ".join(text.split())


def slug(text: str) -> str:
    """As GitHub and most site generators name a heading's anchor."""
    return regex.sub(r"[^\w\- ]", "", one_line(text).lower()).replace(" ", "-")


def id_for(question: str) -> str:
    return slug(question)[:SLUG_CHARACTERS].strip("-") or digest(question)[:8]


class Names:
    """Hands out each name once: "vpn", "vpn-1", "vpn-2"."""

    def __init__(self, *taken: str) -> None:
        self._uses = dict.fromkeys(taken, 0)

    def unique(self, name: str) -> str:
        found = name
        while found in self._uses:
            self._uses[name] += 1
            found = f"{name}-{self._uses[name]}"
        self._uses[found] = 0
        return found


def renamed(entry: FaqEntry, ids: dict[str, str]) -> FaqEntry:
    prompts = tuple(Prompt(label, ids.get(target, target)) for label, target in entry.prompts)
    return replace(entry, id=ids.get(entry.id, entry.id), prompts=prompts)


def is_substantial(answer: str) -> bool:
    """Whether two questions with this answer are surely the same question, as they are not with "Yes"."""
    return len(answer.encode()) >= SUBSTANTIAL_BYTES


def is_question(text: str) -> bool:
    return text.endswith(("?", "？", "؟"))
