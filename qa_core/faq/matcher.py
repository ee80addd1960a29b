"""Keyword-BERT on the int8 runtime."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from qa_core.runtime.session import Session, encode_pair, in_parallel, pair_inputs
from qa_core.text import Span

PAIR_TOKENS = 160

FindKeywords = Callable[[str], Sequence[Span]]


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
    def __init__(self, folder: Path, threads: int, trained: bytes | None = None) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = Session(trained or folder / "model.onnx", threads=1)
        self._threads = threads

    def score(self, question: str, entries: Sequence[str], find: FindKeywords) -> np.ndarray:
        inputs = [matcher_inputs(self.tokenizer, question, entry, find) for entry in entries]
        return np.array([output[0][0] for output in in_parallel(self._session.run, inputs, self._threads)])
