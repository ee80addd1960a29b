"""What an asker gets back."""

from dataclasses import dataclass, field
from typing import Literal

from qa_core.content import Link, Prompt

Kind = Literal["answer", "suggest", "none"]
Verdict = Literal["up", "down", "outdated"]


@dataclass(frozen=True)
class Candidate:
    source: str  # the entry's or document's id
    text: str  # an FAQ answer in Markdown, or a quote in plain text
    confidence: float  # the probability that it is right
    title: str  # an entry's first question, or the document's title
    collection: str
    version: str  # digest of the answer or passage: a vote holds only for the text that was shown
    entry_id: int | None = None
    passage_id: int | None = None
    span: str | None = None  # the reader's words, found in `text` at `span_start`
    span_start: int | None = None
    section: str | None = None
    page: int | None = None
    link: str | None = None
    links: tuple[Link, ...] = ()
    prompts: tuple[Prompt, ...] = ()
    always_person: bool = False
    owner: str | None = None


@dataclass(frozen=True)
class Stage:
    """One step on the way to a reply: its time, and its best candidates with their scores."""

    name: str
    milliseconds: float
    ranking: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Explanation:
    query: str = ""  # what was searched for, after respelling and synonyms
    keywords: tuple[str, ...] = ()
    stages: tuple[Stage, ...] = ()
    reason: str = ""


@dataclass(frozen=True)
class Reply:
    answer_id: str
    kind: Kind
    candidates: tuple[Candidate, ...]  # the best three, whatever the kind
    question: str
    resolved: str  # the question as it was understood, standing alone
    follow_up: bool = False
    conflict: bool = False  # the first two candidates are both confident and disagree: show both
    suggestions: int = 0  # how many of the candidates are likely enough to offer
    explanation: Explanation = field(default_factory=Explanation)
