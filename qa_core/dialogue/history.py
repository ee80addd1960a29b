"""A thread's earlier turns, as far as the asker may see them."""

from collections.abc import Iterable
from dataclasses import dataclass

from qa_core.reply import Candidate, Reply
from qa_core.search.query import Target

HISTORY_TURNS = 6


@dataclass(frozen=True)
class Exchange:
    question: str
    resolved: str
    follow_up: bool = False
    title: str = ""  # these four are of the best candidate
    answer: str = ""
    target: Target | None = None
    confidence: float = 0.0
    quote: str = ""


def target_of(candidate: Candidate) -> Target:
    return Target("entry", candidate.entry_id) if candidate.entry_id else Target("passage", candidate.passage_id or 0)


def exchanges(replies: Iterable[Reply], collections: frozenset[str]) -> list[Exchange]:
    """The turns on the current topic, oldest first.

    A turn answered from elsewhere ends the history: its words, and those carried on from it, must not resurface.
    """
    history: list[Exchange] = []
    tainted = False
    for reply in replies:
        best = reply.candidates[0] if reply.candidates else None
        tainted = (tainted and reply.follow_up) or bool(best and best.collection not in collections)
        if tainted or not reply.follow_up:
            history = []
        if tainted or not reply.question:
            continue
        if best is None:
            history.append(Exchange(reply.question, reply.resolved, reply.follow_up))
            continue
        # Words may be carried only from what the asker was shown.
        title, answer = (best.title, best.span or best.text[:200]) if reply.kind != "none" else ("", "")
        quote = best.text if reply.kind != "none" else ""
        shown = (title, answer, target_of(best), best.confidence, quote)
        history.append(Exchange(reply.question, reply.resolved, reply.follow_up, *shown))
    return history
