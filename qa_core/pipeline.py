"""The way of one question, from a message and its thread to a reply. It reads a snapshot and stores nothing."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from qa_core.dialogue.history import Exchange
from qa_core.dialogue.readings import Reading, readings
from qa_core.dialogue.resolver import wants_more
from qa_core.ranking.candidates import best_candidates, disagree
from qa_core.ranking.cascade import Budget, conclude
from qa_core.ranking.decision import OFFER_SHARE, confidence_without, decide
from qa_core.ranking.retrieval import Retrieved, Scope, retrieve
from qa_core.ranking.trace import Trace
from qa_core.reply import Explanation, Reply
from qa_core.search.query import Query
from qa_core.search.snapshot import Snapshot

BUDGET = Budget()
DOUBT = 0.1  # added to retrieval's confidence, so that two weak results do not overrule how a message reads

# Retrieval is hundreds of tiny array operations. Threads that do it at once spend more on trading the GIL than on it.
_RETRIEVING = threading.Lock()


def answer(
    message: str,
    history: Sequence[Exchange],
    snapshot: Snapshot,
    collections: frozenset[str],
    budget: Budget = BUDGET,
    trace: Trace | None = None,
) -> Reply:
    """The reply has no `answer_id` yet."""
    weights, line = snapshot.models.weights, snapshot.models.line
    trace = trace or Trace(snapshot)
    shown = "\n".join(turn.quote for turn in history) if wants_more(message) else ""
    scope = Scope.in_thread(snapshot, collections, history, shown)

    reading, query, found = _likeliest(readings(message, history, snapshot), scope, trace)
    hits = conclude(query, found, snapshot, trace, budget)

    chosen = best_candidates(hits, query.text, snapshot, shown)
    candidates = tuple(chosen.values())
    kind, reason = decide(candidates[0].confidence if candidates else 0.0, line)
    conflict = kind != "none" and len(candidates) > 1 and disagree(*candidates[:2])
    if conflict:
        first, second, *_ = chosen
        conflict = min(confidence_without(*pair, hits, weights) for pair in ((first, second), (second, first))) >= line
    text = query.text
    keywords = tuple(text[start:end] for start, end in snapshot.keywords.spans(text))
    trace.done("reply")

    reply = Reply("", kind, candidates, message, reading.resolved, query.context is not None, conflict)
    suggestions = sum(candidate.confidence >= OFFER_SHARE * line for candidate in candidates) if kind != "none" else 0
    explanation = Explanation(text, keywords, tuple(trace.stages), reason)
    return replace(reply, suggestions=suggestions, explanation=explanation)


def _likeliest(options: Sequence[Reading], scope: Scope, trace: Trace) -> tuple[Reading, Query, Retrieved]:
    """The reading that is likely in itself, and that the knowledge base can answer."""
    tried: list[tuple[float, Reading, Query, Retrieved]] = []
    for reading in options:
        if any(merit >= reading.chance * (1 + DOUBT) for merit, *_ in tried):
            break
        query = reading.make_query()
        trace.done("resolve")
        with _RETRIEVING:
            found = retrieve(query, scope, trace)
        tried.append((reading.chance * (found.confidence + DOUBT), reading, query, found))
    return max(tried, key=lambda attempt: attempt[0])[1:]
