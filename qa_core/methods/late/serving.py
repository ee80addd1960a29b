"""Late interaction as a middle stage: it sharpens retrieval's order, so fewer candidates earn the cross-encoder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Encoding

from qa_core.faq.index import entry_passages
from qa_core.runtime.encoder import unit
from qa_core.runtime.session import Session
from qa_core.search.query import Target
from qa_core.search.snapshot import Snapshot
from qa_core.settings import Role

Inputs = dict[str, np.ndarray]


def question_inputs(question: str, snapshot: Snapshot) -> Inputs:
    encoder = snapshot.models.encoder
    return _word_tokens("question", encoder.tokenizer.encode(question), encoder.tokens(question))


def passage_inputs(targets: Sequence[Target], snapshot: Snapshot) -> list[Inputs]:
    """A passage's token vectors are made when it is first a candidate, and then stored."""
    passages = [
        snapshot.documents[key].indexed.passage
        if kind == "passage"
        else entry_passages(snapshot.faq.entries[key].entry)[0]
        for kind, key in targets
    ]
    tokenizer = snapshot.models.encoder.tokenizer
    return [
        _word_tokens("passage", tokenizer.encode(passage.search_text), vectors)
        for passage, vectors in zip(passages, snapshot.vectors.tokens(passages), strict=True)
    ]


def _word_tokens(name: str, encoding: Encoding, vectors: np.ndarray) -> Inputs:
    """Without punctuation, as in ColBERT. The first token stays, so that no text is empty."""
    kept = [at for at, token in enumerate(encoding.tokens) if not at or token[-1].isalnum()]
    return {name: unit(vectors[kept])[None], f"{name}_ids": np.array(encoding.ids)[None, kept]}


class LateReranker:
    def __init__(self, trained: bytes) -> None:
        self._session = Session(trained, threads=1)

    def score(self, question: str, targets: Sequence[Target], snapshot: Snapshot) -> np.ndarray:
        asked = question_inputs(question, snapshot)
        return np.array([self._session.run(asked | each)[0][0] for each in passage_inputs(targets, snapshot)])


def load(folders: Mapping[Role, Path], threads: int, trained: bytes) -> LateReranker:
    return LateReranker(trained)
