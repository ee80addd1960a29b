"""The costly stages, spent only where the race is close: the cross-encoders, then the reader."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from qa_core.documents.quotes import reading_window
from qa_core.documents.reader import Reader
from qa_core.faq.matcher import Shortlisted
from qa_core.ranking.decision import SUGGEST_SHARE
from qa_core.ranking.hit import Hit
from qa_core.ranking.retrieval import Retrieved
from qa_core.ranking.scoring import calibrate, rank
from qa_core.ranking.trace import Trace
from qa_core.search.query import Query
from qa_core.search.snapshot import Snapshot
from qa_core.text import stems

if TYPE_CHECKING:
    from qa_core.methods.late.serving import LateReranker

INTERACTING = 10  # candidates that late interaction looks at, if it is chosen


@dataclass(frozen=True)
class Budget:
    reranked: int = 6
    rerank_share: float = 0.045  # the least chance, after retrieval, that earns a place
    read: int = 2
    read_share: float = 0.3  # the same for the reader


def conclude(query: Query, found: Retrieved, snapshot: Snapshot, trace: Trace, budget: Budget) -> list[Hit]:
    """The final order. No one voter can take away an answer that the editors' phrasings or others' votes give."""
    hits = found.hits if found.settled else refine(query, found.hits, snapshot, trace, budget)
    line, others = snapshot.models.line, found.unswayed
    if not others or others.confidence < SUGGEST_SHARE * line or not _vouched_for(others.hits[0]):
        return hits
    if hits[0].target == others.hits[0].target and hits[0].confidence >= line:
        return hits
    kept = others.hits if others.settled else refine(query, others.hits, snapshot, Trace(snapshot), budget)
    if kept[0].confidence < line or not _vouched_for(kept[0]):
        return hits
    if hits[0].target == kept[0].target and hits[0].confidence >= line:
        return hits
    for hit in kept:
        hit.confidence = min(hit.confidence, line)  # the vote still counts against it, as far as the line
    return kept


def _vouched_for(hit: Hit) -> bool:
    return hit.target.kind == "entry" or bool(hit.features.get("liked"))


def refine(query: Query, hits: list[Hit], snapshot: Snapshot, trace: Trace, budget: Budget) -> list[Hit]:
    """Those that the models looked at come first, then the rest in their old order."""
    models, weights = snapshot.models, snapshot.models.weights
    if models.late_interaction and hits:
        hits = _interact(query, hits, snapshot, models.late_interaction)
        trace.done("late interaction", hits)
    count = max(2, sum(hit.share >= budget.rerank_share for hit in hits))
    close = hits[: min(count + count % 2, budget.reranked)]  # an odd one would leave a core idle
    if not (close and _cross_encode(query, close, snapshot)):
        return hits
    ranked = rank(weights, "reranked", close)
    trace.done("rerank", ranked)

    for _ in range(budget.read):
        likely = [hit for hit in ranked if hit is ranked[0] or hit.share >= budget.read_share]
        unread = [hit for hit in likely if hit.target.kind == "passage" and not hit.extract]
        if not (unread and models.reader):
            break
        _read(query, unread[0], snapshot, models.reader)
        ranked = rank(weights, "read", ranked)
        trace.done("read", ranked)

    calibrate(weights, ranked)
    rest = hits[len(close) :]
    for hit in rest:
        hit.confidence = min(hit.confidence, ranked[-1].confidence)
    return ranked + rest


def _interact(query: Query, hits: list[Hit], snapshot: Snapshot, model: "LateReranker") -> list[Hit]:
    close = hits[:INTERACTING]
    logits = model.score(query.text, [hit.target for hit in close], snapshot)
    for hit, behind in zip(close, (logits - logits.max()).tolist(), strict=True):
        hit.features["late_interaction"] = behind / 5
    ranked = rank(snapshot.models.weights, "retrieved", close)
    calibrate(snapshot.models.weights, ranked)
    return ranked


def _cross_encode(query: Query, hits: list[Hit], snapshot: Snapshot) -> bool:
    """The matcher for entries and the re-ranker for passages. False if the language lacks one that is needed."""
    models = snapshot.models
    entries = [hit for hit in hits if hit.target.kind == "entry"]
    passages = [hit for hit in hits if hit.target.kind == "passage"]
    if (entries and not models.matcher) or (passages and not models.reranker):
        return False
    logits: list[float] = []
    if entries and models.matcher:
        listed = [Shortlisted.of(hit, snapshot.faq) for hit in entries]
        logits += models.matcher.score(query.text, listed, snapshot.keywords).tolist()
    if passages and models.reranker:
        texts = [snapshot.documents[hit.target.id].indexed.passage.search_text for hit in passages]
        logits += models.reranker.score(query.text, texts).tolist()
    for hit, logit in zip(entries + passages, logits, strict=True):
        hit.features |= {"cross_encoder": logit / 5, "cross_encoder_low": min(logit, 0) / 5}
    return True


def _read(query: Query, hit: Hit, snapshot: Snapshot, reader: Reader) -> None:
    passage = snapshot.documents[hit.target.id].indexed.passage
    hit.extract = extract = reader.read(query, passage, reading_window(passage, hit.sentence_scores))
    span = stems(passage.text[slice(*extract.span)])
    hit.says = " ".join(span) if extract.margin > 0 else hit.says
    margin = float(np.clip(extract.margin, -15, 15))
    hit.features |= {
        "read": 1.0,
        "span_margin": margin / 8,
        "span_found": float(np.tanh(margin / 3)),
        "span_certainty": extract.certainty,
        "span_sentence": 3 * float(extract.by_sentence @ hit.sentence_scores - hit.sentence_scores.max()),
        "span_margin_open": margin / 8 * query.features["wants_sentence"],
    }
