"""Ordering the candidates, and how far to trust each."""

import math
from collections.abc import Sequence

from qa_core.ranking.hit import Hit
from qa_core.ranking.weights import Linear, Weights, blended, dot, sigmoid

SHOWN = 3
UNLIKELY = 0.02  # with a smaller share than this, voted candidates are no measure for the others


def rank(weights: Weights, stage: str, hits: Sequence[Hit]) -> list[Hit]:
    for hit in hits:
        hit.stage, hit.score = stage, dot(weights[stage][hit.part], hit.features)
    # Many phrasings call for other weights. They reorder the entries, but do not lift them against the passages.
    if entries := [hit for hit in hits if hit.richness]:
        rich = [dot(weights[stage]["rich_faq"], hit.features) for hit in entries]
        shift = max(hit.score for hit in entries) - max(rich)
        for hit, score in zip(entries, rich, strict=True):
            hit.score += hit.richness * (score + shift - hit.score)
    ranked = sorted(hits, key=lambda hit: -hit.score)
    shares = _shares([hit.score for hit in ranked])
    lifts = [_lift(weights[stage], hit) for hit in ranked]
    unlifted = _shares([hit.score - lift for hit, lift in zip(ranked, lifts, strict=True)]) if any(lifts) else shares
    for hit, share, unlifted_share in zip(ranked, shares, unlifted, strict=True):
        hit.share, hit.unlifted_share = share, unlifted_share
    return ranked


def _shares(scores: Sequence[float]) -> list[float]:
    best = max(scores, default=0.0)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    return [chance / total for chance in odds]


def _lift(model: Linear, hit: Hit) -> float:
    """What its score owes to thin votes."""
    return _thinness(hit) * hit.features.get("vote_lead", 0.0) * model[hit.part].get("vote_lead", 0.0)


def _thinness(hit: Hit) -> float:
    """1 if its votes are few and on other questions; 0 if they are many, or one is on this very question."""
    return (1 - hit.richness) * (1 - min(hit.features.get("repeated", 0.0), 1))


def rank_with_votes(weights: Weights, hits: Sequence[Hit]) -> list[Hit]:
    """Retrieval's order. Any voted question is somewhat like this one, so merely having votes must gain nothing:
    a voted candidate gains its lead over the other likely voted ones, and the unvoted stay level with those.
    One thumbs-up earns half of that, and many nearly all.
    """
    voted = [hit for hit in hits if hit.likes]
    if voted:
        for hit in voted:
            hit.features["vote_lead"] = 0.0
        rank(weights, "retrieved", hits)
        usual = sum(hit.share * hit.features["learned_ridge"] for hit in voted)
        usual /= sum(hit.share for hit in voted) + UNLIKELY
        for hit in voted:
            hit.features["vote_lead"] = (hit.features["learned_ridge"] - usual) * hit.likes / (hit.likes + 1)
    return rank(weights, "retrieved", hits)


def standing(ranked: Sequence[Hit], place: int) -> dict[str, float]:
    """A candidate's own features, and how it stands against its rivals."""
    hit = ranked[place]
    allies = [other for other in ranked if other is hit or (hit.says and other.says == hit.says)]
    # Thin votes can put it first, but not make it sure: they may fit its near twin as well.
    share = min(sum(other.share for other in allies), sum(other.unlifted_share for other in allies))
    taught = hit.features.get("learned_ridge", 0.0)
    # Only shares, which stop growing: beyond a clear lead, it must earn its confidence by how well it matches.
    return hit.features | {
        "learned_ridge": taught - _thinness(hit) * max(taught, 0),
        "share": share,
        "log_share": math.log(max(share, 1e-3)) / 3,
        "unopposed": math.exp(-len(ranked) / 2),  # with few rivals, a large share is easily had
        "first": float(place == 0),
    }


def calibrate(weights: Weights, ranked: Sequence[Hit]) -> None:
    ceiling = 1.0
    for place, hit in enumerate(ranked):
        model = weights[f"{hit.stage}_confidence"]
        chance = sigmoid(blended(model, hit.blend, standing(ranked, place))) if place < 2 * SHOWN else 0.0
        hit.confidence = ceiling = min(ceiling, chance)
