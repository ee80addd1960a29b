"""Running DrQA's reader in the span reader's place."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from qa_core.documents.reader import Reader, TokenScores
from qa_core.methods.words import first_stem, token_words
from qa_core.runtime.session import QUESTION_TOKENS, Session
from qa_core.settings import Role
from qa_core.text import stems, written_words

FEATURES = 6
TEXT_TOKENS = 384
FLAG = 4.0  # beside hundreds of embedding inputs, flags of 1 take long to be noticed


def reader_inputs(tokenizer: Tokenizer, question: str, text: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """And each token's place in the text. The first token is no part of it, and stands for "no answer"."""
    asked, encoding = (tokenizer.encode(part, add_special_tokens=False) for part in (question, text))
    encoding.truncate(TEXT_TOKENS)
    exact, lemmas = set(written_words(question)), set(stems(question))
    lowered, written = {word.lower() for word in exact}, token_words(text, encoding)
    terms = list(map(first_stem, written))
    counts, rows = Counter(terms), [[0.0] * FEATURES]
    for word, term in zip(written, terms, strict=True):
        shape = (word[:1].isupper(), word[:1].isdigit())  # in place of part-of-speech and entity tags
        rows.append([word in exact, word.lower() in lowered, term in lemmas, counts[term] / len(terms), *shape])
    inputs = {
        "question": np.array([[0, *asked.ids[-QUESTION_TOKENS:]]]),
        "ids": np.array([[0, *encoding.ids]]),
        "features": FLAG * np.array([rows], np.float32),
    }
    return inputs, np.array(encoding.offsets, np.int64).reshape(-1, 2)


class LstmReader(Reader):
    def __init__(self, folder: Path, trained: bytes) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = Session(trained, threads=1)

    def score(self, question: str, thread: Sequence[str], text: str) -> TokenScores:
        inputs, offsets = reader_inputs(self._tokenizer, question, text)
        starts, ends = (logits[0] for logits in self._session.run(inputs))
        return TokenScores(offsets, starts[1:], ends[1:], starts[0] + ends[0])


def load(folders: Mapping[Role, Path], threads: int, trained: bytes) -> Reader:
    return LstmReader(folders["encoder"], trained)
