"""The costly stages, spent only where the race is close: the cross-encoders, then the reader."""

from dataclasses import dataclass

import numpy as np

from qa_core.documents.reader import Reader
from qa_core.faq.index import matcher_text
from qa_core.ranking.hit import Hit
from qa_core.ranking.scoring import calibrate, rank
from qa_core.ranking.trace import Trace
from qa_core.search.query import Query
from qa_core.search.snapshot import Snapshot
from qa_core.text import stems


@dataclass(frozen=True)
class Budget:
    reranked: int = 6
    rerank_share: float = 0.03  # the least chance, after retrieval, that earns a place
    read: int = 2
    read_share: float = 0.25  # the same for the reader


def refine(query: Query, hits: list[Hit], snapshot: Snapshot, trace: Trace, budget: Budget) -> list[Hit]:
    """Those that the models looked at come first, then the rest in their old order."""
    models, weights = snapshot.models, snapshot.models.weights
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


def _cross_encode(query: Query, hits: list[Hit], snapshot: Snapshot) -> bool:
    """Keyword-BERT for entries and the re-ranker for passages. False if the language has neither."""
    models = snapshot.models
    if "reranker" not in models.roles:
        return False
    entries = [hit for hit in hits if hit.target.kind == "entry"]
    passages = [hit for hit in hits if hit.target.kind == "passage"]
    logits: list[float] = []
    if entries and models.matcher:
        texts = [matcher_text(hit.phrasing, snapshot.faq.entries[hit.target.id].entry) for hit in entries]
        logits += models.matcher.score(query.text, texts, snapshot.keywords.spans).tolist()
    if passages and models.reranker:
        texts = [snapshot.documents[hit.target.id].indexed.passage.search_text for hit in passages]
        logits += models.reranker.score(query.text, texts).tolist()
    for hit, logit in zip(entries + passages, logits, strict=True):
        hit.features |= {"cross_encoder": logit / 5, "cross_encoder_low": min(logit, 0) / 5}
    return True


def _read(query: Query, hit: Hit, snapshot: Snapshot, reader: Reader) -> None:
    passage = snapshot.documents[hit.target.id].indexed.passage
    hit.extract = extract = reader.read(query.text, passage)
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
