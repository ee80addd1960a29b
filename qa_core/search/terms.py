"""BM25 over hashed terms. The caller weighs the terms, so that FAQ and documents share one idf."""

from collections.abc import Sequence

import numpy as np

from qa_core.search.query import Query

K1, B = 0.9, 0.4


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Where the largest values are, largest first."""
    chosen = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return chosen[np.lexsort((chosen, -values[chosen]))]


class TermIndex:
    def __init__(self, texts: Sequence[np.ndarray]) -> None:
        self.size = len(texts)
        lengths = np.array([len(terms) for terms in texts], dtype=np.int64)
        pairs = np.concatenate([np.empty(0, np.uint32), *texts]).astype(np.uint64) << np.uint64(32)
        pairs |= np.repeat(np.arange(self.size, dtype=np.uint32), lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        self._terms = (pairs >> np.uint64(32)).astype(np.uint32)
        self._rows = pairs.astype(np.uint32)
        damping = (K1 * (1 - B + B * lengths * self.size / max(lengths.sum(), 1))).astype(np.float32)
        frequency = counts.astype(np.float32)
        self._strength = frequency / (frequency + damping[self._rows])

    def texts_with(self, terms: np.ndarray) -> np.ndarray:
        return self._terms.searchsorted(terms, "right") - self._terms.searchsorted(terms)

    def match(self, query: Query) -> np.ndarray:
        return self.scores(query.terms, query.weights)

    def scores(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Between 0 and the sum of the weights."""
        starts, ends = self._terms.searchsorted(terms), self._terms.searchsorted(terms, "right")
        counts = ends - starts
        postings = np.arange(counts.sum()) + (ends - counts.cumsum()).repeat(counts)
        scores = np.bincount(self._rows[postings], self._strength[postings] * weights.repeat(counts), self.size)
        return scores.astype(np.float32)
