"""Hybrid search over passages, of documents or of FAQ answers, and what can be told of each without a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_core.documents.passages import Passage
from qa_core.methods.catalogue import METHODS
from qa_core.runtime.encoder import unit
from qa_core.search.query import Query, term_pairs
from qa_core.search.ridge import neighbour_weights
from qa_core.search.terms import TermIndex, largest
from qa_core.search.vectors import VectorIndex

POOL = 48  # from each of BM25 and the vectors
BM25_WEIGHT = 0.8  # against the cosine, in choosing the shortlist

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, slots=True)
class Indexed:
    """A passage as it is held in memory."""

    content: str  # `Passage.to_json`, parsed only for the few that get far
    terms: np.ndarray  # `Passage.terms`
    vectors: np.ndarray  # `VectorRow.data`

    @property
    def passage(self) -> Passage:
        return Passage.from_json(self.content)


@dataclass(frozen=True)
class Described:
    columns: Columns
    sentence_scores: list[np.ndarray]


class PassageIndex:
    def __init__(self, passages: Sequence[Indexed], retriever: str) -> None:
        self.passages = passages
        texts = [passage.terms for passage in passages]
        self.terms = TermIndex(texts)
        self.retriever = METHODS[retriever].build(texts) if retriever in METHODS else self.terms
        self.whole = np.array([passage.vectors[0] for passage in passages])
        self._vectors = VectorIndex(unit(self.whole)) if passages else None

    def search(self, query: Query, bm25: np.ndarray, allowed: np.ndarray, count: int) -> np.ndarray:
        if self._vectors is None:
            return np.empty(0, np.int64)
        lexical = largest(np.where(allowed, bm25, -1), POOL)
        return self.best(
            query, bm25, np.union1d(self._vectors.search(query.vector, POOL, allowed), lexical[allowed[lexical]]), count
        )

    def best(self, query: Query, bm25: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
        return rows[largest(unit(self.whole[rows]) @ query.vector + BM25_WEIGHT * bm25[rows], count)]

    def describe(self, query: Query, bm25: np.ndarray, rows: np.ndarray) -> Described:
        passages = [self.passages[row] for row in rows]
        # A passage has as many vectors as parts of terms: two for its headings, then one a sentence.
        sizes = np.array([len(passage.vectors) for passage in passages])
        first = np.cumsum(sizes) - sizes
        is_sentence = np.ones(sizes.sum(), bool)
        is_sentence[first] = is_sentence[first + 1] = False

        def best_sentence(values: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(values * is_sentence, first)

        vectors = unit(np.concatenate([passage.vectors for passage in passages]))
        cosines = vectors @ query.vector
        terms = np.concatenate([passage.terms for passage in passages])
        ends = terms == 0
        part = np.cumsum(ends) - ends
        lengths = np.bincount(part) - 1
        found = _found(terms, query.terms, part, len(vectors))
        in_passage = np.maximum.reduceat(found, first)
        in_headings = np.maximum(found[first], found[first + 1])
        paired = np.maximum.reduceat(_found(term_pairs(terms), query.pairs, part, len(vectors)), first)
        cover = found @ query.weights
        with_next = np.maximum(found, np.roll(found * is_sentence[:, None], -1, 0))

        columns = {
            "cosine": cosines[first],
            "ridge": neighbour_weights(vectors[first], cosines[first]),
            "heading_cosine": cosines[first + 1],
            "heading_ridge": _shared_ridge(vectors[first + 1], cosines[first + 1]),
            "sentence_cosine": best_sentence(cosines),
            "bm25": bm25[rows],
            "cover": in_passage @ query.weights,
            "sentence_cover": best_sentence(cover),
            "two_sentence_cover": best_sentence(with_next @ query.weights),
            "heading_cover": in_headings @ query.weights,
            "heading_asked": found[first + 1].sum(1) / np.maximum(lengths[first + 1], 2),
            "pair_cover": paired.sum(1) / max(len(query.pairs), 2),
            "worst_miss": ((1 - in_passage) * query.weights).max(1, initial=0),
        }
        fresh = (found * (1 - np.repeat(in_headings, sizes, 0))) @ query.weights
        if context := query.context:
            own = query.weights * context.own_terms
            own_cosines = vectors @ context.question
            columns |= {
                "own_cosine": best_sentence(own_cosines),
                "own_cover": in_passage @ own / max(own.sum(), 0.1),
                "previous_cosine": vectors[first] @ context.previous,
            }
            cosines, fresh = (cosines + own_cosines) / 2, (fresh + found @ own / max(own.sum(), 0.1)) / 2
        sentence_scores = cosines + (cover + fresh) / 4
        return Described(columns, [sentence_scores[at + 2 : at + size] for at, size in zip(first, sizes, strict=True)])


def _found(values: np.ndarray, wanted: np.ndarray, part: np.ndarray, parts: int) -> np.ndarray:
    """Parts x wanted: 1 where the part has it."""
    found = np.zeros((parts, len(wanted)), np.float32)
    which, positions = np.nonzero(wanted[:, None] == values)
    found[part[positions], which] = 1
    return found


def _shared_ridge(vectors: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Passages under one heading each get that heading's whole weight."""
    return (vectors @ vectors.T > 0.9999) @ neighbour_weights(vectors, cosines)
