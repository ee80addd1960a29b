"""What Keyword-BERT learns from: a question with its entry, and the negatives of Miao et al. (2020)."""

from collections import defaultdict
from functools import cached_property

from qa_core.faq.index import matcher_text
from qa_core.learning.pool import HARDEST, Pool
from qa_core.learning.recipe import Negatives
from qa_core.search.query import Target
from qa_core.text import stems

Pair = tuple[str, str]

MOST_SIMILARITY, LEAST_KEYWORD_DIFFERENCE = 0.6, 0.2
REPLACED_SHARE = 0.25  # of the questions get a copy with one entity replaced


class PairMaker:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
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
        pool = self._pool
        options: list[int] = []
        scores, own = pool.bm25(row), self._keywords(row)
        for other in pool.one_each(row, scores * (scores < MOST_SIMILARITY * scores[row])):
            if not 0 < scores[other] < MOST_SIMILARITY * scores[row] or len(options) == HARDEST:
                break
            theirs = self._keywords(other)
            if len(own ^ theirs) > LEAST_KEYWORD_DIFFERENCE * len(own & theirs):
                options.append(other)
        return pool.random.choice(options) if options else None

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
        rows = self._pool.rows_of[target] if target.kind == "entry" else []
        return [other for other in rows if other != row and self._pool.texts[other].is_question]

    def _as_served(self, row: int, target: Target) -> str:
        pool = self._pool
        phrasing = pool.texts[pool.nearest(row, self._phrasings(row, target))].words
        return matcher_text(phrasing, pool.snapshot.faq.entries[target.id].entry)


def _shape(word: str, position: int) -> str:
    if any(map(str.isdigit, word)):
        return "number"
    return "acronym" if word.isupper() else "name" if word.istitle() and position else "term"
