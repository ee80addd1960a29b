"""What a matcher learns from: a question with its entry, and the negatives of Miao et al. (2020)."""

from collections import defaultdict
from functools import cache, cached_property

import numpy as np

from qa_core.faq.matcher import Shortlisted
from qa_core.learning.pool import HARDEST, Pool
from qa_core.learning.recipe import Negatives
from qa_core.search.query import Target
from qa_core.text import stems

Pair = tuple[str, Shortlisted]

MOST_SIMILARITY, LEAST_KEYWORD_DIFFERENCE = 0.6, 0.2
REPLACED_SHARE = 0.25  # of the questions get a copy with one entity replaced


class PairMaker:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._overlapping = pool, cache(self._search_overlapping)
        self.anchors = [row for row in pool.anchors if self._phrasings(row, pool.texts[row].target)]

    def contest(self, row: int, kind: Negatives) -> list[Pair]:
        """The right pair, then the wrong ones."""
        pool = self._pool
        question, target = pool.texts[row].words, pool.texts[row].target
        rivals = [pool.negative(row, kind), pool.negative(row, kind) if kind == "random" else self.keyword_overlap(row)]
        targets = dict.fromkeys([target, *(pool.texts[rival].target for rival in rivals if rival is not None)])
        pairs = [(question, self._as_served(row, each)) for each in targets if self._phrasings(row, each)]
        if kind != "random" and pool.random.random() < REPLACED_SHARE and (altered := self.entity_replaced(row)):
            pairs.append((altered, pairs[0][1]))
        return pairs

    def keyword_overlap(self, row: int) -> int | None:
        """A text that a search with the question finds, but not too well, and whose keywords differ enough."""
        options = self._overlapping(row)
        return self._pool.random.choice(options) if options else None

    def _search_overlapping(self, row: int) -> list[int]:
        pool = self._pool
        options: list[int] = []
        scores, own = pool.bm25(row), self._keywords(row)
        for other in pool.one_each(row, scores * (scores < MOST_SIMILARITY * scores[row])):
            if not 0 < scores[other] < MOST_SIMILARITY * scores[row] or len(options) == HARDEST:
                break
            theirs = self._keywords(other)
            if len(own ^ theirs) > LEAST_KEYWORD_DIFFERENCE * len(own & theirs):
                options.append(other)
        return options

    def entity_replaced(self, row: int) -> str | None:
        """The question, with a keyword that its entry has too swapped for one of that shape which the entry lacks."""
        pool, question = self._pool, self._pool.texts[row].words
        known = {term for other in pool.positives(row) for term in stems(pool.texts[other].words)}
        spans = [
            (start, end)
            for start, end in pool.snapshot.keywords.spans(question)
            if known & set(stems(question[start:end]))
        ]
        if not spans:
            return None
        start, end = pool.random.choice(spans)
        known.update(stems(question))
        others = [word for word in self._entities[_shape(question[start:end], start)] if not known & set(stems(word))]
        return question[:start] + pool.random.choice(others) + question[end:] if others else None

    @cached_property
    def _entities(self) -> dict[str, list[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for text in (text.words for text in self._pool.texts if text.is_question):
            for start, end in self._pool.snapshot.keywords.spans(text):
                found[_shape(text[start:end], start)].add(text[start:end])
        return defaultdict(list, {shape: sorted(entities) for shape, entities in found.items()})

    def _keywords(self, row: int) -> set[str]:
        terms = stems(self._pool.texts[row].words)
        return {term for term, flag in zip(terms, self._pool.snapshot.keywords.flags(terms), strict=True) if flag}

    def _phrasings(self, row: int, target: Target) -> list[int]:
        """The editors' own, as only those are set against a question when answering."""
        pool = self._pool
        written = pool.snapshot.faq.entries[target.id].entry.questions if target.kind == "entry" else ()
        return [other for other in pool.rows_of[target] if other != row and pool.texts[other].words in written]

    def _as_served(self, row: int, target: Target) -> Shortlisted:
        pool, rows = self._pool, self._phrasings(row, target)
        nearest_first = np.array(rows)[np.argsort(-(pool.vectors[rows] @ pool.vectors[row]))]
        return Shortlisted([pool.texts[at].words for at in nearest_first], pool.snapshot.faq.entries[target.id].entry)


def _shape(word: str, position: int) -> str:
    if any(map(str.isdigit, word)):
        return "number"
    return "acronym" if word.isupper() else "name" if word.istitle() and position else "term"
