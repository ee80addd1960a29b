"""Fitting the ranking and confidence weights to questions whose right answers are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from qa_core.ranking.hit import Hit
from qa_core.ranking.scoring import SHOWN, rank, standing
from qa_core.ranking.trace import Trace
from qa_core.ranking.weights import Linear, Weights
from qa_core.search.snapshot import Snapshot

STAGES = ("retrieved", "reranked", "read")
PARTS = ("passage", "sparse_faq", "rich_faq")
APART = 4.0  # how much harder a weight is held to its fellows in the other parts than to its start

# A closer match never counts against an answer. Fitted freely, some would, and then an exact match looks doubtful.
_CLOSENESS = ("cosine", "cover", "bm25", "spelling", "near", "asked", "ridge", "share", "liked", "repeated", "lead")

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
Row = tuple[dict[str, float], dict[str, float]]  # a blend and its features


@dataclass(frozen=True)
class Race:
    """The candidates of one question at one stage."""

    hits: list[Hit]
    right: list[bool]
    weight: float = 1.0


class Recorder(Trace):
    """Pass it to `pipeline.answer` to keep what each stage saw."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self._fields: list[list[Hit]] = []

    def done(self, stage: str, ranked: Sequence[Hit] = ()) -> None:
        if ranked:
            self._fields.append([replace(hit, features=dict(hit.features)) for hit in ranked])

    def races(self, is_right: Callable[[Hit], bool], weight: float = 1.0) -> list[Race]:
        return [Race(hits, [is_right(hit) for hit in hits], weight) for hits in self._fields]


def fit_weights(
    races: Sequence[Race], start: Weights, pull: float, *, ranking: bool = True, confidence: bool = True
) -> Weights:
    """`pull` is how hard, in questions, each weight is held to its value in `start`."""
    weights = dict(start)
    for stage in STAGES:
        at_stage = [race for race in races if race.hits[0].stage == stage]
        if ranking and at_stage:
            weights[stage] = _fit_order(at_stage, start.get(stage, {}), pull)
        if confidence and at_stage:
            rows, labels, counts = _standings(at_stage, weights, stage)
            name = f"{stage}_confidence"
            weights[name] = fit_linear(
                rows, logistic_loss(labels, counts), start.get(name, {}), pull, rising=_is_closeness
            )
    return weights


def fit_linear(
    rows: Sequence[Row],
    loss: Loss,
    start: Linear,
    pull: float,
    parts: Sequence[str] = PARTS,
    rising: Callable[[str], bool] | None = None,
) -> Linear:
    """Each weight is its start, plus a step that all parts share, plus a step of its own.

    Features that are `rising` get no negative weight.
    """
    names = sorted({name for _, features in rows for name in features}.union(*start.values()))
    values = np.array([[features.get(name, 0.0) for name in names] for _, features in rows])
    blends = np.array([[blend.get(part, 0.0) for part in parts] for blend, _ in rows])
    origin = np.array([[start.get(part, {}).get(name, 0.0) for name in names] for part in parts])
    penalty = pull * np.array([1.0] + [APART] * len(parts))[:, None]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        steps = flat.reshape(-1, len(names))
        value, slopes = loss(((values @ (origin + steps[0] + steps[1:]).T) * blends).sum(1))
        by_part = (blends * slopes[:, None]).T @ values
        gradient = np.vstack([by_part.sum(0), by_part]) + penalty * steps
        return value + (penalty * steps**2).sum() / 2, gradient.ravel()

    lowest = np.full((len(penalty), len(names)), -np.inf)
    for at, name in enumerate(names):
        if rising and rising(name):
            lowest[:, at] = -max(origin[:, at].min(), 0) / 2
    found = minimize(
        objective,
        np.zeros(len(penalty) * len(names)),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(lowest.ravel()),
        options={"ftol": 1e-6},
    )
    steps = found.x.reshape(-1, len(names))
    fitted = (origin + steps[0] + steps[1:]).round(3).tolist()
    return {
        part: {name: value for name, value in zip(names, row, strict=True) if value}
        for part, row in zip(parts, fitted, strict=True)
    }


def logistic_loss(labels: Sequence[bool], counts: Sequence[float]) -> Loss:
    truth, weights = np.array(labels, float), np.array(counts)
    return lambda scores: (weights @ (np.logaddexp(0, scores) - truth * scores), weights * (expit(scores) - truth))


def _is_closeness(feature: str) -> bool:
    return feature.split("_")[-1] in _CLOSENESS or feature == "cross_encoder"


def _fit_order(races: Sequence[Race], start: Linear, pull: float) -> Linear:
    """One model for all candidates, and one for the entries of a rich FAQ among themselves, as `rank` uses them."""
    plain, rich = [], []
    for race in races:
        entries = [at for at, hit in enumerate(race.hits) if hit.richness]
        richness = race.hits[entries[0]].richness if entries else 0.0
        plain.append(replace(race, weight=race.weight * (1 - richness * (len(entries) == len(race.hits)))))
        rich.append(Race([race.hits[at] for at in entries], [race.right[at] for at in entries], race.weight * richness))
    model = {part: start.get(part, {}) for part in PARTS}
    for group, parts, hold in ((plain, PARTS[:2], pull), (rich, PARTS[2:], pull * APART)):
        if decided := [race for race in group if race.weight and any(race.right) and not all(race.right)]:
            rows = [
                ({hit.part if group is plain else "rich_faq": 1.0}, hit.features)
                for race in decided
                for hit in race.hits
            ]
            model |= fit_linear(rows, _ranking_loss(decided), start, hold, parts)
    return model


def _ranking_loss(races: Sequence[Race]) -> Loss:
    """Cross-entropy of the right candidates, taken together, among their rivals."""
    sizes = np.array([len(race.hits) for race in races])
    first = np.cumsum(sizes) - sizes
    right = np.concatenate([race.right for race in races])
    weights = np.array([race.weight for race in races])

    def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, first), sizes)) + 1e-30
        total, wanted = np.add.reduceat(odds, first), np.add.reduceat(odds * right, first)
        slopes = odds * (np.repeat(weights / total, sizes) - right * np.repeat(weights / wanted, sizes))
        return weights @ np.log(total / wanted), slopes

    return loss


def _standings(races: Sequence[Race], weights: Weights, stage: str) -> tuple[list[Row], list[bool], list[float]]:
    rows, labels, counts = [], [], []
    for race in races:
        ranked = rank(weights, stage, race.hits)
        for place, hit in enumerate(ranked[:SHOWN]):
            rows.append((hit.blend, standing(ranked, place)))
            labels.append(race.right[race.hits.index(hit)])
            counts.append(race.weight * (1 if place == 0 else 0.2))  # the first is what gets answered
    return rows, labels, counts
