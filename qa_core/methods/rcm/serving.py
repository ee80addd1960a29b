"""Reading by the Recurrent Chunking Mechanism, in the span reader's place."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from scipy.special import log_expit, log_softmax
from tokenizers import Tokenizer

from qa_core.documents.reader import Reader, TokenScores
from qa_core.methods.rcm.chunks import CHUNKS, STRIDES, Chunks
from qa_core.runtime.session import Session
from qa_core.settings import Role


@dataclass(frozen=True)
class Visit:
    start: int
    scores: TokenScores  # log chances, within the chunk
    belief: float = 0.0  # the log chance that the chunk holds the answer

    @classmethod
    def of(cls, chunks: Chunks, start: int, starts: np.ndarray, ends: np.ndarray, belief: float = 0.0) -> "Visit":
        starts, ends, text = log_softmax(starts[0]), log_softmax(ends[0]), slice(chunks.lead, chunks.lead + chunks.size)
        offsets = chunks.offsets[start : start + chunks.size]
        return cls(start, TokenScores(offsets, starts[text], ends[text], starts[0] + ends[0]), belief)


def likeliest(visits: Sequence[Visit]) -> TokenScores:
    return max(visits, key=lambda visit: visit.belief + visit.scores.spans.max(initial=-np.inf)).scores


def packed(body: bytes, heads: bytes) -> bytes:
    with ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("body", body)
        archive.writestr("heads", heads)
    return file.getvalue()


class RecurrentReader(Reader):
    chooses_its_own_window = True

    def __init__(self, folder: Path, threads: int, trained: bytes) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        with ZipFile(io.BytesIO(trained)) as archive:
            self._body, self._heads = Session(archive.read("body"), threads), Session(archive.read("heads"), 1)

    def score(self, question: str, thread: Sequence[str], text: str) -> TokenScores:
        return likeliest(self.visits(Chunks(self._tokenizer, thread or [question], text)))

    def visits(self, chunks: Chunks) -> list[Visit]:
        visits: list[Visit] = []
        start, memory = 0, None
        for _ in range(CHUNKS):
            states = self._body.run(chunks.inputs(start))[0]
            memory = np.zeros_like(states[:, :2]) if memory is None else memory
            starts, ends, holds, policy, memory = self._heads.run({"states": states, "memory": memory})
            visits.append(Visit.of(chunks, start, starts, ends, log_expit(holds[0])))
            if not any(allowed := chunks.open_strides([visit.start for visit in visits])):
                break
            start = chunks.moved(start, STRIDES[np.where(allowed, policy[0], -np.inf).argmax()])
        return visits


def load(folders: Mapping[Role, Path], threads: int, trained: bytes) -> Reader:
    return RecurrentReader(folders["reader"], threads, trained)
