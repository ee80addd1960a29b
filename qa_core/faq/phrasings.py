"""Matching a question against stored ones, by meaning and by spelling: the editors', and those that votes taught."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from qa_core.runtime.encoder import unit
from qa_core.search.query import Query, Target
from qa_core.search.ridge import neighbour_weights
from qa_core.search.terms import largest
from qa_core.text import hashed, words

NEIGHBOURS = 96
MOST_A_TARGET = 16  # so that an entry with a hundred phrasings cannot fill the neighbourhood
SPELLING_SHARE = 0.3
SPELLING_WIDTH = 1024
GRAM_BUCKETS = 2**18
DISLIKE = -0.3  # a thumbs-down in the regression, where a phrasing is 1
ALIKE = 0.45  # a vote on a question less similar than this says nothing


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
    phrasing: str = ""  # the nearest of the editors'
    ridge: float = 0.0  # with all that votes taught
    sway: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # of each voter


@lru_cache(maxsize=50_000)
def _word_grams(word: str) -> np.ndarray:
    padded = f" {word} "
    return hashed(padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1))


def grams(text: str) -> np.ndarray:
    return np.unique(np.concatenate([np.empty(0, np.uint32), *map(_word_grams, words(text))]))


class Speller:
    """Joins a text's vector to the TF-IDF of its character n-grams, hashed with signs to a fixed width."""

    def __init__(self, texts: Sequence[np.ndarray]) -> None:
        counts = np.bincount(np.concatenate([np.empty(0, np.uint32), *texts]) % GRAM_BUCKETS, minlength=GRAM_BUCKETS)
        self._idf = (np.log((len(texts) + 1) / (np.maximum(counts, 1) + 1)) + 1).astype(np.float32)

    def join(self, vector: np.ndarray, text: np.ndarray) -> np.ndarray:
        signed = self._idf[text % GRAM_BUCKETS] * np.where(text >> 31, -1, 1)
        spelling = unit(np.bincount((text >> 18) % SPELLING_WIDTH, signed, SPELLING_WIDTH))
        return np.concatenate([vector * (1 - SPELLING_SHARE) ** 0.5, spelling * SPELLING_SHARE**0.5])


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
    asked, width = speller.join(query.vector, grams(query.text)), len(query.vector)
    matches: dict[Target, Match] = defaultdict(Match)
    own = _spread(_nearest(asked, *written))
    for (similarity, store, row), weight in zip(own, _weights(own), strict=True):
        match = matches[store.targets[row]]
        match.ridge += weight
        if not match.phrasing:
            spelling = float(store.rows[row, width:] @ asked[width:])
            match.phrasing = store.texts[row]
            match.features = {
                "phrasing_cosine": (similarity - spelling) / (1 - SPELLING_SHARE),
                "phrasing_spelling": spelling / SPELLING_SHARE,
                "phrasing_near": 2 * max(similarity, 0) ** 2,  # tells a near copy from one on the same subject
            }
        match.features["phrasing_ridge"] = match.ridge
    if taught := _nearest(asked, *learned):
        _add_lessons(matches, _spread(sorted(own + taught, key=lambda near: -near[0])))
    return dict(matches)


def _add_lessons(matches: dict[Target, Match], near: Sequence[Neighbour]) -> None:
    """What votes change is a feature of its own: at full weight, they would draw questions from unvoted entries."""
    for match in matches.values():
        match.ridge = 0.0
    for (similarity, store, row), weight in zip(near, _weights(near), strict=True):
        match, lesson = matches[store.targets[row]], store.lessons[row] if store.lessons else None
        match.ridge += weight * (DISLIKE if lesson and not lesson.liked else 1)
        if lesson:
            name, closeness = "liked" if lesson.liked else "disliked", (max(similarity - ALIKE, 0) / (1 - ALIKE)) ** 2
            match.features[name] = max(match.features.get(name, 0.0), closeness)
            match.sway[lesson.user] = max(match.sway[lesson.user], closeness)
    for match in matches.values():
        match.features["learned_ridge"] = match.ridge - match.features.get("phrasing_ridge", 0.0)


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
