"""The span reader, scored against "no answer" as in Alberti et al. 2019."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from qa_core.documents.passages import Passage
from qa_core.runtime.session import Session, encode_pair, pair_inputs
from qa_core.search.query import Query
from qa_core.text import Span

PAIR_TOKENS = 384
SPAN_TOKENS = 40


@dataclass(frozen=True)
class Extract:
    span: Span
    margin: float  # the span's score less that of "no answer"
    certainty: float  # the span's share among all spans
    by_sentence: np.ndarray  # the share of the spans that start in each sentence


@dataclass(frozen=True)
class TokenScores:
    """For tokens of a text: where each is, and its logits of starting and of ending the answer."""

    offsets: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    null: float  # the score of "no answer"

    @cached_property
    def spans(self) -> np.ndarray:
        """First token x last token."""
        length = np.arange(len(self.starts)) - np.arange(len(self.starts))[:, None]
        return np.where((length >= 0) & (length < SPAN_TOKENS), self.starts[:, None] + self.ends, -np.inf)

    def best_span(self) -> Span:
        first, last = divmod(int(self.spans.argmax()), len(self.starts))
        return int(self.offsets[first, 0]), int(self.offsets[last, 1])


class Reader:
    chooses_its_own_window = False

    def score(self, question: str, thread: Sequence[str], text: str) -> TokenScores:
        """`question` stands alone. For a follow-up, `thread` is as in `Context`."""
        raise NotImplementedError

    def read(self, query: Query, passage: Passage, window: Span) -> Extract:
        """The best span in that part of the passage's text. Its heading is read too, as context."""
        window = (0, len(passage.text)) if self.chooses_its_own_window else window
        text = f"{passage.heading}\n{passage.text[slice(*window)]}"
        found = self.score(query.text, query.context.thread if query.context else (), text)
        sentences = [span for span, _ in passage.sentences]
        offsets = found.offsets + (window[1] - len(text))
        kept = offsets[:, 0] >= max(window[0], sentences[0][0])
        if not kept.any():
            return Extract(sentences[0], -np.inf, 0.0, np.zeros(len(sentences)))
        found = TokenScores(offsets[kept], found.starts[kept], found.ends[kept], found.null)
        scores = found.spans
        shares = np.exp(scores - scores.max())
        shares /= shares.sum()
        sentence_of = np.searchsorted([start for start, _ in sentences], found.offsets[:, 0], side="right") - 1
        return Extract(
            span=found.best_span(),
            margin=float(scores.max() - found.null),
            certainty=float(shares.max()),
            by_sentence=np.bincount(sentence_of, shares.sum(1), len(sentences)),
        )


class SpanReader(Reader):
    def __init__(self, folder: Path, threads: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = Session(folder / "model.onnx", threads)

    def score(self, question: str, thread: Sequence[str], text: str) -> TokenScores:
        pair = encode_pair(self._tokenizer, question, text, PAIR_TOKENS)
        starts, ends = (logits[0] for logits in self._session.run(pair_inputs(pair)))
        in_text = np.array([side == 1 for side in pair.sequence_ids])
        # RoBERTa's tokenizer trims a pair's offsets a second time, so they are taken from the text alone.
        alone = self._tokenizer.encode(text, add_special_tokens=False).offsets[: in_text.sum()]
        offsets = np.array(alone, np.int64).reshape(-1, 2)
        return TokenScores(offsets, starts[in_text], ends[in_text], starts[0] + ends[0])
