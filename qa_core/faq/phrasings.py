"""Matching a question against stored ones, by meaning and by spelling: the editors', and those that votes taught."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from qa_core.faq.spelling import SPELLING_SHARE, Speller, grams
from qa_core.search.query import Query, Target
from qa_core.search.ridge import neighbour_weights
from qa_core.search.terms import largest

NEIGHBOURS = 96
MOST_A_TARGET = 16  # so that an entry with a hundred phrasings cannot fill the neighbourhood
DISLIKE = -0.3  # a thumbs-down in the regression, where a phrasing is 1
ALIKE = 0.45  # a vote on a question less similar than this says nothing
SAME = 0.75  # and past this, it was nearly the same question
MOST_SUPPORT = 0.9  # so that a thumbs-down on the very same question always counts


@dataclass(frozen=True)
class Lesson:
    """One person's word on whether a target answers a question."""

    target: Target
    question: str
    user: str
    liked: bool


@dataclass
class Match:
    features: dict[str, float] = field(default_factory=dict)
    phrasings: list[str] = field(default_factory=list)  # the editors', nearest first
    ridge: float = 0.0  # with all that votes taught
    likes: int = 0  # among the neighbours
    sway: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # of each voter


@dataclass(frozen=True)
class Phrasings:
    """A row for each stored question and its target."""

    texts: Sequence[str]
    targets: Sequence[Target]
    rows: np.ndarray  # as `Speller.join` gives them
    lessons: Sequence[Lesson] = ()  # one a row, if votes taught these

    @cached_property
    def entry_ids(self) -> np.ndarray:
        return np.array([key if kind == "entry" else 0 for kind, key in self.targets], np.int64)

    @cached_property
    def passage_ids(self) -> np.ndarray:
        return np.array([key if kind == "passage" else 0 for kind, key in self.targets], np.int64)

    @cached_property
    def users(self) -> np.ndarray:
        return np.array([lesson.user for lesson in self.lessons])


Neighbour = tuple[float, Phrasings, int]  # its similarity, and where it is


def match_phrasings(
    query: Query, speller: Speller, written: tuple[Phrasings, np.ndarray], learned: tuple[Phrasings, np.ndarray]
) -> dict[Target, Match]:
    """Each set of phrasings comes with the rows of it that may be used."""
    asked, width = speller.join([query.vector], [grams(query.text)])[0], len(query.vector)
    matches: dict[Target, Match] = defaultdict(Match)
    own = _spread(_nearest(asked, *written))
    for (similarity, store, row), weight in zip(own, _weights(own), strict=True):
        match = matches[store.targets[row]]
        match.ridge += weight
        if not match.phrasings:
            spelling = float(store.rows[row, width:] @ asked[width:])
            match.features = {
                "phrasing_cosine": (similarity - spelling) / (1 - SPELLING_SHARE),
                "phrasing_spelling": spelling / SPELLING_SHARE,
                "phrasing_near": 2 * max(similarity, 0) ** 2,  # tells a near copy from one on the same subject
            }
        match.phrasings.append(store.texts[row])
        match.features["phrasing_ridge"] = match.ridge
    if taught := _nearest(asked, *learned):
        _add_lessons(matches, _spread(sorted(own + taught, key=lambda near: -near[0])))
    return dict(matches)


def _add_lessons(matches: dict[Target, Match], near: Sequence[Neighbour]) -> None:
    """What votes change is a feature of its own: at full weight, they would draw questions from unvoted entries."""
    for match in matches.values():
        match.ridge = 0.0
    support: dict[Target, float] = {}  # the similarity of its nearest phrasing or thumbs-up
    for similarity, store, row in near:
        if not store.lessons or store.lessons[row].liked:
            support.setdefault(store.targets[row], min(max(similarity, ALIKE), MOST_SUPPORT))
    for (similarity, store, row), weight in zip(near, _weights(near), strict=True):
        match, lesson = matches[store.targets[row]], store.lessons[row] if store.lessons else None
        match.ridge += weight * (DISLIKE if lesson and not lesson.liked else 1)
        if lesson is None:
            continue
        closeness = _beyond(ALIKE, similarity)
        if lesson.liked:
            said = {"liked": closeness, "repeated": _beyond(SAME, similarity)}
        else:
            # An answer is also voted down for its neighbours' questions, which must not cost it its own.
            said = {"disliked": _beyond(support.get(lesson.target, ALIKE), similarity)}
        match.features |= {name: max(match.features.get(name, 0.0), value) for name, value in said.items()}
        match.likes += lesson.liked
        match.sway[lesson.user] = max(match.sway[lesson.user], closeness)
    for match in matches.values():
        match.features["learned_ridge"] = match.ridge - match.features.get("phrasing_ridge", 0.0)


def _beyond(least: float, similarity: float) -> float:
    return (max(similarity - least, 0) / (1 - least)) ** 2


def _nearest(asked: np.ndarray, store: Phrasings, allowed: np.ndarray) -> list[Neighbour]:
    if not allowed.any():
        return []
    similarities = np.where(allowed, store.rows @ asked, -2)
    rows = largest(similarities, min(2 * NEIGHBOURS, int(allowed.sum())))
    return [
        (similarity, store, row) for similarity, row in zip(similarities[rows].tolist(), rows.tolist(), strict=True)
    ]


def _weights(near: Sequence[Neighbour]) -> list[float]:
    if not near:
        return []
    rows = np.array([store.rows[row] for _, store, row in near])
    return neighbour_weights(rows, np.array([similarity for similarity, *_ in near], np.float32)).tolist()


def _spread(near: Sequence[Neighbour]) -> list[Neighbour]:
    counts: Counter[Target] = Counter()
    kept = []
    for similarity, store, row in near:
        counts[store.targets[row]] += 1
        if counts[store.targets[row]] <= MOST_A_TARGET:
            kept.append((similarity, store, row))
    return kept[:NEIGHBOURS]
