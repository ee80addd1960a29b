"""Matching a question against stored ones, by meaning and by spelling: the editors', and those that votes taught."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

import numpy as np

from qa_core.faq.spelling import SPELLING_SHARE, Speller, grams
from qa_core.search.query import Query, Target
from qa_core.search.ridge import neighbour_weights
from qa_core.search.terms import largest

NEIGHBOURS = 96
MOST_A_TARGET, MOST_WITH_VOTES = 16, 32  # so that an entry with a hundred phrasings cannot fill the neighbourhood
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
    written: float = 0.0  # how near the first of those is, on the scale of `sway`
    likes: int = 0  # among the neighbours
    sway: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # of each voter

    def note(self, lesson: Lesson, similarity: float, **starts: float) -> None:
        """Each named feature rises from the similarity given for it. The nearest lesson decides."""
        for name, start in starts.items():
            self.features[name] = max(self.features.get(name, 0.0), _beyond(start, similarity))
        self.sway[lesson.user] = max(self.sway[lesson.user], _beyond(ALIKE, similarity))


@dataclass(frozen=True)
class Phrasings:
    """A row for each stored question and its target."""

    texts: Sequence[str]
    targets: Sequence[Target]
    rows: np.ndarray  # as `Speller.join` gives them
    lessons: Sequence[Lesson] = ()  # one a row, if votes taught these

    def backs(self, row: int) -> bool:
        return not self.lessons or self.lessons[row].liked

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
    asked, width = speller.join([query.vector], grams([query.text]))[0], len(query.vector)
    matches: dict[Target, Match] = defaultdict(Match)
    own = _spread(_nearest(asked, *written), MOST_A_TARGET)
    rows = written[0].rows[[row for *_, row in own]].reshape(-1, len(asked))
    spellings = (rows[:, width:] @ asked[width:]).tolist()
    for (similarity, store, row), weight, spelling in zip(own, _weights(own, rows), spellings, strict=True):
        match = matches[store.targets[row]]
        match.ridge += weight
        if not match.phrasings:
            match.written = _beyond(ALIKE, similarity)
            match.features = {
                "phrasing_cosine": (similarity - spelling) / (1 - SPELLING_SHARE),
                "phrasing_spelling": spelling / SPELLING_SHARE,
                "phrasing_near": 2 * max(similarity, 0) ** 2,  # tells a near copy from one on the same subject
            }
        match.phrasings.append(store.texts[row])
        match.features["phrasing_ridge"] = match.ridge
    if taught := _nearest(asked, *learned):
        _add_lessons(matches, sorted(own + taught, key=lambda near: -near[0]))
    return dict(matches)


def _add_lessons(matches: dict[Target, Match], near: Sequence[Neighbour]) -> None:
    """What votes change is a feature of its own, which `rank_with_votes` keeps fair to the unvoted."""
    for match in matches.values():
        match.ridge = 0.0
    # A question that was voted down on one answer is mostly voted up on another, and would cancel that.
    backing = _spread([(alike, store, row) for alike, store, row in near if store.backs(row)], MOST_WITH_VOTES)
    support: dict[Target, float] = {}  # the similarity of its nearest phrasing or thumbs-up
    rows = np.array([store.rows[row] for _, store, row in backing])
    for (similarity, store, row), weight in zip(backing, _weights(backing, rows), strict=True):
        match = matches[store.targets[row]]
        match.ridge += weight
        support.setdefault(store.targets[row], min(max(similarity, ALIKE), MOST_SUPPORT))
        if store.lessons:
            match.likes += 1
            match.note(store.lessons[row], similarity, liked=ALIKE, repeated=SAME)
    for similarity, store, row in near:
        if similarity > ALIKE and not store.backs(row):
            # An answer is also voted down for its neighbours' questions, which must not cost it its own.
            target = store.targets[row]
            matches[target].note(store.lessons[row], similarity, disliked=support.get(target, ALIKE))
    for match in matches.values():
        match.features["learned_ridge"] = match.ridge - match.features.get("phrasing_ridge", 0.0)


def _beyond(least: float, similarity: float) -> float:
    return (max(similarity - least, 0) / (1 - least)) ** 2


def _nearest(asked: np.ndarray, store: Phrasings, allowed: np.ndarray) -> list[Neighbour]:
    if not allowed.any():
        return []
    similarities = np.where(allowed, store.rows @ asked, -2)
    rows = largest(similarities, min(2 * NEIGHBOURS, int(allowed.sum())))
    return list(zip(similarities[rows].tolist(), repeat(store), rows.tolist()))


def _weights(near: Sequence[Neighbour], rows: np.ndarray) -> list[float]:
    if not near:
        return []
    return neighbour_weights(rows, np.array([similarity for similarity, *_ in near], np.float32)).tolist()


def _spread(near: Sequence[Neighbour], most: int) -> list[Neighbour]:
    counts: dict[Target, int] = {}
    kept: list[Neighbour] = []
    for neighbour in near:
        _, store, row = neighbour
        target = store.targets[row]
        counts[target] = count = counts.get(target, 0) + 1
        if count <= most:
            kept.append(neighbour)
            if len(kept) == NEIGHBOURS:
                break
    return kept
