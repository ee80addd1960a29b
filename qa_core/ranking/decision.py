"""Whether to answer, to suggest, or to say "I don't know"."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qa_core.ranking.hit import Hit
from qa_core.ranking.scoring import calibrate, rank
from qa_core.ranking.weights import Weights
from qa_core.reply import Kind

SUGGEST_SHARE = 0.3  # of the line for answering: the least confidence for a suggestion
OFFER_SHARE = 0.08  # and for the further picks beside it


def answer_line(weights: Weights, precision: float) -> float:
    """The least confidence at which answers were right this often, on questions held out from the fit."""
    curve = weights["lines"]["by_precision"]
    return round(float(np.interp(precision, [float(wanted) for wanted in curve], list(curve.values()))), 3)


def precision_for(weights: Weights, line: float) -> float:
    """The setting that gives this line."""
    curve = weights["lines"]["by_precision"]
    return float(np.clip(np.interp(line, list(curve.values()), [float(wanted) for wanted in curve]), 0.001, 0.999))


def decide(confidence: float, line: float) -> tuple[Kind, str]:
    if confidence >= line:
        return "answer", f"Confidence {confidence:.2f} reaches the line for answering, {line:.2f}."
    if confidence >= SUGGEST_SHARE * line:
        return "suggest", f"Confidence {confidence:.2f} is under the line for answering, {line:.2f}."
    return "none", f"Confidence {confidence:.2f} is under the line for suggesting, {SUGGEST_SHARE * line:.2f}."


def confidence_without(hit: Hit, rival: Hit, hits: Sequence[Hit], weights: Weights) -> float:
    """Two good answers split the confidence between them; this is what one would have had alone."""
    others = [replace(other) for other in hits if other is not rival and other.stage == hit.stage]
    ranked = rank(weights, hit.stage, others)
    calibrate(weights, ranked)
    return next(other.confidence for other in ranked if other.target == hit.target)
