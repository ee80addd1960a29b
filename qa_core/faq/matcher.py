"""Keyword-BERT on the int8 runtime."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from qa_core.content import FaqEntry
from qa_core.faq.index import FaqIndex, plain_answer
from qa_core.faq.keywords import Keywords
from qa_core.ranking.hit import Hit
from qa_core.runtime.session import Session, encode_pair, in_parallel, pair_inputs
from qa_core.text import Span

PAIR_TOKENS = 160

FindKeywords = Callable[[str], Sequence[Span]]


class Shortlisted(NamedTuple):
    phrasings: Sequence[str]  # nearest to the question first
    entry: FaqEntry

    @classmethod
    def of(cls, hit: Hit, faq: FaqIndex) -> "Shortlisted":
        entry = faq.entries[hit.target.id].entry
        return cls(list(dict.fromkeys([*hit.phrasings, *entry.questions])), entry)

    @property
    def text(self) -> str:
        """What Keyword-BERT compares the question with."""
        return f"{self.phrasings[0]} {plain_answer(self.entry)}"


def matcher_inputs(tokenizer: Tokenizer, question: str, entry: str, find: FindKeywords) -> dict[str, np.ndarray]:
    pair = encode_pair(tokenizer, question, entry, PAIR_TOKENS)
    spans = (find(question), find(entry[: max(end for _, end in pair.offsets)]))
    # A pair that was joined by hand names only its second sequence.
    marks = zip(pair.special_tokens_mask, pair.sequence_ids, strict=True)
    sides = [0 if special else 2 if sequence == 1 else 1 for special, sequence in marks]
    flags = [
        side > 0 and any(start <= at < end for start, end in spans[side - 1])
        for side, (at, _) in zip(sides, pair.offsets, strict=True)
    ]
    return pair_inputs(pair) | {"sides": np.array([sides]), "keywords": np.array([flags], dtype=np.int64)}


class Matcher:
    """Another method gives its own `inputs`."""

    def __init__(self, folder: Path, threads: int, trained: bytes | None = None) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = Session(trained or folder / "model.onnx", threads=1)
        self._threads = threads

    def score(self, question: str, entries: Sequence[Shortlisted], keywords: Keywords) -> np.ndarray:
        inputs = [self.inputs(question, entry, keywords) for entry in entries]
        return np.array([output[0][0] for output in in_parallel(self._session.run, inputs, self._threads)])

    def inputs(self, question: str, shortlisted: Shortlisted, keywords: Keywords) -> dict[str, np.ndarray]:
        return matcher_inputs(self.tokenizer, question, shortlisted.text, keywords.spans)
