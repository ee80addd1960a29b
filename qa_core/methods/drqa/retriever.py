"""DrQA's retriever (Chen et al. 2017): TF-IDF over hashed unigrams and bigrams, with no length normalisation."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array

from qa_core.english import FUNCTION_WORDS
from qa_core.search.query import Query, term_pairs
from qa_core.text import hashed, stems

BUCKET_BITS = 24
_MIXERS = (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53)  # of MurmurHash3's last step
_DROPPED = np.append(hashed(FUNCTION_WORDS), np.uint32(0))  # a 0 ends each sentence


def buckets(terms: np.ndarray) -> np.ndarray:
    """Of the unigrams and bigrams that hold no stop word and cross no sentence's end."""
    kept = ~np.isin(terms, _DROPPED)
    keys = np.concatenate([terms[kept].astype(np.uint64), term_pairs(terms)[kept[:-1] & kept[1:]]])
    for mixer in _MIXERS:
        keys = (keys ^ (keys >> 33)) * mixer
    return (keys >> (64 - BUCKET_BITS)).astype(np.int64)


class HashedTfIdf:
    def __init__(self, texts: Sequence[np.ndarray]) -> None:
        found = [buckets(terms) for terms in texts]
        self._buckets, columns = np.unique(np.concatenate([np.empty(0, np.int64), *found]), return_inverse=True)
        rows = np.repeat(np.arange(len(texts)), [len(each) for each in found])
        counts = csc_array((np.ones(len(rows), np.float32), (rows, columns)), (len(texts), len(self._buckets)))
        holding = np.diff(counts.indptr)
        self._idf = np.maximum(np.log((len(texts) - holding + 0.5) / (holding + 0.5)), 0)
        self._weights = (counts.log1p() * self._idf).tocsc()

    def products(self, terms: np.ndarray) -> tuple[np.ndarray, float]:
        """A question's dot product with each text, and with itself."""
        asked, counts = np.unique(buckets(terms), return_counts=True)
        _, columns, known = np.intersect1d(self._buckets, asked, assume_unique=True, return_indices=True)
        weights = np.log1p(counts[known]) * self._idf[columns]
        return self._weights[:, columns] @ weights, weights @ weights

    def match(self, query: Query) -> np.ndarray:
        """In the same order, but between 0 and 1 as the ranking expects of BM25."""
        products, own = self.products(hashed(stems(query.text)))
        return (products / (products + own + 1e-9)).astype(np.float32)
