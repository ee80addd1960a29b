from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from qa_core.runtime.session import Session, encode_pair, in_parallel, pair_inputs

PAIR_TOKENS = 256


class Reranker:
    """A cross-encoder's logit that a passage answers a question."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = Session(folder / "model.onnx", threads=1)
        self._threads = threads

    def score(self, question: str, passages: Sequence[str]) -> np.ndarray:
        inputs = [pair_inputs(encode_pair(self._tokenizer, question, text, PAIR_TOKENS)) for text in passages]
        return np.array([output[0][0] for output in in_parallel(self._session.run, inputs, self._threads)])
