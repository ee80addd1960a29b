"""A question's spelling as a vector, which sees through typos and catches names that the encoder does not know."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from qa_core.text import hashed, words

SPELLING_SHARE = 0.3
SPELLING_WIDTH = 1024
GRAM_BUCKETS = 2**18


@lru_cache(maxsize=5_000)
def _word_grams(word: str) -> tuple[int, ...]:
    padded = f" {word} "
    pieces = [padded[at : at + size] for size in (3, 4, 5) for at in range(len(padded) - size + 1)]
    return tuple(hashed(pieces).tolist())


def grams(texts: Sequence[str]) -> list[np.ndarray]:
    """The distinct n-grams of each."""
    of_word = cache(_word_grams)  # a large FAQ has more words than are kept between calls
    return [np.fromiter(set().union(*map(of_word, words(text))), np.uint32) for text in texts]


class Speller:
    """Joins a text's vector to the TF-IDF of its character n-grams, hashed with signs to a fixed width."""

    def __init__(self, texts: Sequence[np.ndarray]) -> None:
        counts = np.bincount(np.concatenate([np.empty(0, np.uint32), *texts]) % GRAM_BUCKETS, minlength=GRAM_BUCKETS)
        self._idf = (np.log((len(texts) + 1) / (np.maximum(counts, 1) + 1)) + 1).astype(np.float32)

    def join(self, vectors: Sequence[np.ndarray], texts: Sequence[np.ndarray]) -> np.ndarray:
        """A row for each."""
        if not texts:
            return np.empty(0, np.float32)
        width, found = len(vectors[0]), np.concatenate(texts)
        rows = np.zeros((len(texts), width + SPELLING_WIDTH), np.float32)
        starts = np.repeat(np.arange(width, rows.size, rows.shape[1]), [len(text) for text in texts])
        idf = self._idf[found % GRAM_BUCKETS]
        np.add.at(rows.ravel(), starts + (found >> 18) % SPELLING_WIDTH, np.where(found >> 31, -idf, idf))
        rows *= SPELLING_SHARE**0.5 / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-9)[:, None]
        rows[:, :width] = vectors
        rows[:, :width] *= (1 - SPELLING_SHARE) ** 0.5
        return rows
