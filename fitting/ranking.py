"""Fits the ranking and confidence weights, stage by stage."""

from collections.abc import Sequence

from qa_core.evaluation import lowest_line
from qa_core.ranking.fit import Race, fit_weights
from qa_core.ranking.weights import Linear, Weights

Graded = list[tuple[float, bool, float]]  # each reply's confidence, whether it was right, and its weight

PULL, CONFIDENCE_PULL = 10.0, 0.7

# Each stage starts from plain hybrid retrieval, and a rich FAQ from the ridge regression. Left free, the fit learns
# the quirks of our few datasets and does worse on those left out.
_HYBRID = {
    "cosine": 9.0,
    "bm25": 8.0,
    "sentence_cosine": 7.0,
    "ridge": 2.0,
    "heading_cosine": 2.0,
    "heading_ridge": 1.0,
    "phrasing_ridge": 9.0,
}
_THREAD = {"own_cosine": 4.5, "recent_document": 2.0}
_VOTES = {"vote_lead": 6.0, "repeated": 7.0, "disliked": -4.0}
_RIDGE = {
    "phrasing_ridge": 12.0,
    "learned_ridge": 12.0,
    "cosine": 1.0,
    "phrasing_cosine": 1.0,
    "own_cosine": 1.0,
    "disliked": -2.0,
}
_CROSS_ENCODED = {name: 0.7 * value for name, value in _HYBRID.items()} | {"cross_encoder": 3.2}


def _start(plain: dict[str, float], rich: dict[str, float]) -> Linear:
    shared = plain | _THREAD | _VOTES
    # An entry was written to be an answer, so it wins a tie.
    return {"passage": shared, "sparse_faq": shared | {"bias": 0.5}, "rich_faq": _RIDGE | rich}


START: Weights = {
    "retrieved": _start(_HYBRID, {}),
    "reranked": _start(_CROSS_ENCODED, {"cross_encoder": 0.5}),
    "read": _start(_CROSS_ENCODED | {"span_margin": 0.9}, {"cross_encoder": 0.5}),
}


def fit_ranking(races: Sequence[Race], base: Weights) -> Weights:
    order = fit_weights(races, START, PULL, confidence=False)
    return base | fit_weights(races, order, CONFIDENCE_PULL, ranking=False)


def fit_lines(graded: Graded) -> Linear:
    """For each precision that a team may want, the confidence that gave it on datasets left out of the fit."""
    lines = {0.0: 0.0} | {wanted / 100: lowest_line(graded, wanted / 100) or 1.0 for wanted in range(60, 100, 5)}
    return {"by_precision": {f"{wanted:.2f}": round(line, 3) for wanted, line in (lines | {1.0: 1.0}).items()}}
