"""The documents' passages, ready to search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from qa_core.documents.passages import Passage
from qa_core.documents.quotes import unseen
from qa_core.faq.phrasings import Match
from qa_core.ranking.hit import Hit, feature_rows
from qa_core.search.passages import BM25_WEIGHT, Columns, Indexed, PassageIndex
from qa_core.search.query import Context, Query, Target

SHORTLIST = 24
FROM_RECENT = 10  # more passages, from the documents that the thread is about
FROM_VOTES = 4


@dataclass(frozen=True, slots=True)
class StoredPassage:
    id: int
    document_id: int
    source: str  # the document's own id
    collection: str
    indexed: Indexed


class DocumentIndex:
    def __init__(self, passages: Sequence[StoredPassage], retriever: str) -> None:
        """`passages` come document by document."""
        self.passages = passages
        self.row_of = {stored.id: row for row, stored in enumerate(passages)}
        self.index = PassageIndex([stored.indexed for stored in passages], retriever)
        self._documents = np.array([stored.document_id for stored in passages], np.int64)
        self._names, self._collections = np.unique([stored.collection for stored in passages], return_inverse=True)
        self.ids = np.array(list(self.row_of), np.int64)

    def __getitem__(self, passage_id: int) -> StoredPassage:
        return self.passages[self.row_of[passage_id]]

    def visible(self, collections: frozenset[str]) -> np.ndarray:
        return np.array([name in collections for name in self._names], bool)[self._collections]

    def around(self, passage_id: int) -> tuple[Passage | None, Passage | None]:
        """The passages before and after it in its document."""
        row = self.row_of[passage_id]
        before, after = (
            self.passages[at].indexed.passage
            if 0 <= at < len(self.ids) and self._documents[at] == self._documents[row]
            else None
            for at in (row - 1, row + 1)
        )
        return before, after

    def section(self, passage_id: int) -> list[Passage]:
        """The passages of its document that have its headings."""
        stored = self[passage_id]
        rows = np.flatnonzero(self._documents == stored.document_id).tolist()
        document = (self.passages[row].indexed.passage for row in rows)
        return [passage for passage in document if passage.headings == stored.indexed.passage.headings]

    def used_up(self, passage_id: int, shown: str) -> bool:
        """Whether every sentence of a passage has been shown."""
        return passage_id in self.row_of and not any(unseen(self[passage_id].indexed.passage, shown))

    def shortlist(self, query: Query, matches: Mapping[Target, Match], allowed: np.ndarray) -> list[Hit]:
        if not allowed.any():
            return []
        bm25 = self.index.retriever.match(query)
        found = [self.index.search(query, bm25, allowed, SHORTLIST)]
        liked = [
            target for target, match in matches.items() if target.kind == "passage" and match.features.get("liked")
        ]
        found.append(np.array([self.row_of[target.id] for target in liked[:FROM_VOTES]], np.int64))
        if query.context:
            recent = [self._documents[row] for row in self._recent_rows(query.context)]
            found.append(
                self.index.best(query, bm25, np.flatnonzero(allowed & np.isin(self._documents, recent)), FROM_RECENT)
            )
        rows = np.unique(np.concatenate(found))

        described = self.index.describe(query, bm25, rows)
        columns = described.columns | self._surroundings(rows, described.columns)
        if query.context:
            columns |= self._continuity(rows, query.context)
        hits = []
        for row, features, scores in zip(rows, feature_rows(columns), described.sentence_scores, strict=True):
            target = Target("passage", self.passages[row].id)
            match = matches.get(target) or Match()
            features |= match.features | query.features
            hits.append(Hit(target, features, likes=match.likes, sentence_scores=scores))
        return hits

    def _surroundings(self, rows: np.ndarray, columns: Columns) -> Columns:
        documents = self._documents[rows]
        # As in Birch, a document is as good as its best sentences.
        strength = columns["sentence_cosine"] + BM25_WEIGHT * columns["bm25"]
        before = np.maximum(rows - 1, 0)
        continues = (rows > 0) & (self._documents[before] == documents)
        return {
            "document_best": ((documents[:, None] == documents) * strength).max(1) - strength,
            "opens_document": ~continues,
        }

    def _continuity(self, rows: np.ndarray, context: Context) -> Columns:
        columns = {name: np.zeros(len(rows)) for name in ("recent", "recent_document", "near_recent", "after_recent")}
        for row, trust in self._recent_rows(context).items():
            same = self._documents[rows] == self._documents[row]
            for name, values in zip(columns, (rows == row, 1, abs(rows - row) <= 2, rows == row + 1), strict=True):
                columns[name] = np.maximum(columns[name], trust * same * values)
        return columns

    def _recent_rows(self, context: Context) -> dict[int, float]:
        return {
            self.row_of[target.id]: trust
            for target, trust in context.recent.items()
            if target.kind == "passage" and target.id in self.row_of
        }
