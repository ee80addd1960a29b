"""Vectors, kept by the model that made them and the digest of their text, so that nothing is embedded twice."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Mapped, mapped_column

from qa_core.content import digest
from qa_core.documents.passages import Passage
from qa_core.progress import Progress, silent
from qa_core.runtime.encoder import Encoder, unit
from qa_core.runtime.session import in_parallel
from qa_core.store.base import Base
from qa_core.store.database import Database

Item = TypeVar("Item")

BATCH = 256
OF_TOKENS = ":tokens"  # after a passage's digest: a row for each token, for late interaction


class VectorRow(Base):
    __tablename__ = "vectors"

    model: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)
    width: Mapped[int]
    data: Mapped[bytes]  # int8 rows: a question's one; a passage's own, its heading's, then its sentences'


_BY_DIGESTS = select(VectorRow.digest, VectorRow.width, VectorRow.data).where(
    VectorRow.digest.in_(bindparam("digests", expanding=True))
)


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def question_digest(question: str) -> str:
    return digest(f"?\0{question}")


class VectorStore:
    """Reads vectors, and makes and stores those that are missing."""

    def __init__(self, database: Database, encoder: Encoder, threads: int, progress: Progress = silent) -> None:
        self._database, self._encoder, self._threads, self._progress = database, encoder, threads, progress

    def questions(self, questions: Sequence[str]) -> list[np.ndarray]:
        keys = [question_digest(question) for question in questions]
        found = self.fetch(dict(zip(keys, questions, strict=True)), lambda text: self._encoder.question(text)[None])
        return list(unit(np.concatenate([found[key] for key in keys]))) if keys else []

    def passages(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        keys = [passage.digest for passage in passages]
        found = self.fetch(dict(zip(keys, passages, strict=True)), self.embed_passage)
        return [found[key] for key in keys]

    def tokens(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        keys = [passage.digest + OF_TOKENS for passage in passages]
        found = self.fetch(dict(zip(keys, passages, strict=True)), lambda each: self._encoder.tokens(each.search_text))
        return [found[key] for key in keys]

    def embed_passage(self, passage: Passage) -> np.ndarray:
        shift = len(passage.search_text) - len(passage.text)
        parts = [(start + shift, end + shift) for (start, end), _ in passage.sentences]
        vectors = self._encoder.passage(passage.search_text, parts)
        return np.insert(vectors, 1, self._encoder.question(passage.heading), axis=0)

    def fetch(self, items: Mapping[str, Item], embed: Callable[[Item], np.ndarray]) -> dict[str, np.ndarray]:
        found = self._stored(list(items))
        missing = [key for key in items if key not in found]
        for number, keys in enumerate(batches(missing)):
            if len(missing) > BATCH:
                self._progress("Embedding", number * BATCH, len(missing))
            made = in_parallel(lambda key: _to_int8(embed(items[key])), keys, self._threads)
            found.update(zip(keys, made, strict=True))
            rows = [
                {"model": self._encoder.name, "digest": key, "width": found[key].shape[1], "data": found[key].tobytes()}
                for key in keys
            ]
            with self._database.write_connection() as connection:
                connection.execute(self._database.insert(VectorRow).on_conflict_do_nothing(), rows)
        if len(missing) > BATCH:
            self._progress("Embedding", len(missing), len(missing))
        return found

    def _stored(self, keys: Sequence[str]) -> dict[str, np.ndarray]:
        query = _BY_DIGESTS.where(VectorRow.model == self._encoder.name)
        with self._database.engine.connect() as connection:
            return {
                key: np.ndarray((len(data) // width, width), np.int8, data)
                for batch in batches(sorted(keys))
                for key, width, data in connection.execute(query, {"digests": batch}).all()
            }


def _to_int8(vectors: np.ndarray) -> np.ndarray:
    """Only directions matter, so each row takes the whole range."""
    return np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True))).astype(np.int8)
