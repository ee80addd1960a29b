"""Scoring replies against questions whose right answers are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from qa_core import pipeline
from qa_core.dialogue.history import HISTORY_TURNS, exchanges
from qa_core.dialogue.message import checked_question
from qa_core.documents.quotes import QUOTE_CHARACTERS
from qa_core.errors import ThreadQAError
from qa_core.ranking.cascade import Budget
from qa_core.ranking.trace import Trace
from qa_core.reply import Reply
from qa_core.search.snapshot import Snapshot
from qa_core.text import words


@dataclass(frozen=True)
class Case:
    question: str
    sources: tuple[str, ...] | None = None  # empty: no answer is right. None: it only sets the scene in a thread
    answers: tuple[str, ...] = ()  # if any, a right reply has one of them
    thread: str | None = None

    def accepts(self, source: str, text: str) -> bool:
        if source not in (self.sources or ()):
            return False
        return not self.answers or any(_spaced(answer) in _spaced(text) for answer in self.answers)


@dataclass(frozen=True)
class Result:
    case: Case
    reply: Reply

    def right(self, among: int = 1) -> bool:
        shown = self.reply.candidates[:among]
        return any(self.case.accepts(found.source, found.text[:QUOTE_CHARACTERS]) for found in shown)

    @property
    def confidence(self) -> float:
        return self.reply.candidates[0].confidence if self.reply.candidates else 0.0


class Rehearsal:
    """Answers cases in order, with their threads in memory, so that nothing is stored."""

    def __init__(self, snapshot: Snapshot, collections: Iterable[str] | None = None) -> None:
        self.snapshot = snapshot
        self._collections = snapshot.allowed(collections)
        self._threads: dict[str | None, list[Reply]] = {}

    def answer(self, case: Case, budget: Budget = pipeline.BUDGET, trace: Trace | None = None) -> Result:
        earlier = self._threads.setdefault(case.thread, []) if case.thread else []
        try:
            question = checked_question(case.question)
        except ThreadQAError:
            return Result(case, Reply("", "none", (), case.question, case.question))
        history = exchanges(earlier[-HISTORY_TURNS:], self._collections)
        earlier.append(pipeline.answer(question, history, self.snapshot, self._collections, budget, trace))
        return Result(case, earlier[-1])


def figures(results: Sequence[Result]) -> dict[str, float | None]:
    """In percent; None where there is nothing to count."""
    scored = [result for result in results if result.case.sources is not None]
    answerable = [result for result in scored if result.case.sources]
    return {
        "top1": _percent([result.right() for result in answerable]),
        "top3": _percent([result.right(3) for result in answerable]),
        "precision": _percent([result.right() for result in scored if result.reply.kind == "answer"]),
        "recall": _percent([result.right() and result.reply.kind == "answer" for result in answerable]),
    }


def lowest_line(graded: Iterable[tuple[float, bool, float]], precision: float) -> float | None:
    """The least confidence above which answers are right this often. `graded` is confidence, right and weight."""
    line, right, given = None, 0.0, 0.0
    ordered = sorted(graded, reverse=True)
    for place, (confidence, is_right, weight) in enumerate(ordered, 1):
        right, given = right + weight * is_right, given + weight
        tied = place < len(ordered) and ordered[place][0] == confidence
        if not tied and right >= precision * given:
            line = confidence
    return line


def _percent(outcomes: Sequence[bool]) -> float | None:
    return round(100 * sum(outcomes) / len(outcomes), 1) if outcomes else None


def _spaced(text: str) -> str:
    return f" {' '.join(word for word in words(text) if word not in ('a', 'an', 'the'))} "
