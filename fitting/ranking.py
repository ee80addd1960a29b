"""Fits the ranking and confidence weights, stage by stage."""

from collections.abc import Sequence

from qa_core.ranking.fit import Race, fit_weights
from qa_core.ranking.weights import Linear, Weights

PULL = 1.0

# The fit starts from plain hybrid retrieval, and for an FAQ with many phrasings from the ridge regression.
# Left free, it learns the quirks of our few datasets and does worse on those left out.
_VOTES = {"liked": 5.0, "disliked": -5.0}
_HYBRID = {"cosine": 8.0, "bm25": 8.0, "sentence_cosine": 6.0, "phrasing_ridge": 7.0, "own_cosine": 3.0} | _VOTES
START: Linear = {
    "passage": _HYBRID | {"recent_document": 1.5},
    "sparse_faq": _HYBRID,
    "rich_faq": {"phrasing_ridge": 11.0, "cosine": 2.0, "phrasing_cosine": 2.0},
}


def fit_ranking(races: Sequence[Race], base: Weights) -> Weights:
    """Each stage starts from the one before it, and each confidence from nothing."""
    weights, start = dict(base), START
    for stage, kept, added in (("retrieved", 1.0, {}), ("reranked", 0.7, {"cross_encoder": 1.5}), ("read", 0.9, {})):
        start = {part: {name: kept * value for name, value in row.items()} | added for part, row in start.items()}
        at_stage = [race for race in races if race.hits[0].stage == stage]
        if at_stage:
            weights |= fit_weights(at_stage, {stage: start}, PULL)
            start = weights[stage]
    return weights
