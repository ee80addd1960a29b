"""The span reader, scored against "no answer" as in Alberti et al. 2019."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from qa_core.documents.passages import Passage
from qa_core.runtime.session import Session, encode_pair, pair_inputs
from qa_core.text import Span

PAIR_TOKENS = 384
SPAN_TOKENS = 40


@dataclass(frozen=True)
class Extract:
    span: Span
    margin: float  # the span's score less that of "no answer"
    certainty: float  # the span's share among all spans
    by_sentence: np.ndarray  # the share of the spans that start in each sentence


class Reader:
    def __init__(self, folder: Path, threads: int) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = Session(folder / "model.onnx", threads)

    def read(self, question: str, passage: Passage, window: Span) -> Extract:
        """The best span in that part of the passage's text. Its heading is read too, as context."""
        text = f"{passage.heading}\n{passage.text[slice(*window)]}"
        pair = encode_pair(self._tokenizer, question, text, PAIR_TOKENS)
        sentences = [span for span, _ in passage.sentences]
        starts, ends = (logits[0] for logits in self._session.run(pair_inputs(pair)))
        in_text = np.array([side == 1 for side in pair.sequence_ids])
        # RoBERTa's tokenizer trims a pair's offsets a second time, so they are taken from the text alone.
        alone = self._tokenizer.encode(text, add_special_tokens=False).offsets
        offsets = np.zeros((len(pair), 2), np.int64)
        offsets[in_text] = np.array(alone[: in_text.sum()]) + (window[1] - len(text))
        tokens = np.flatnonzero(in_text & (offsets[:, 0] >= max(window[0], sentences[0][0])))
        if not len(tokens):
            return Extract(sentences[0], -np.inf, 0.0, np.zeros(len(sentences)))
        length = tokens[None, :] - tokens[:, None]
        scores = np.where((length >= 0) & (length < SPAN_TOKENS), starts[tokens, None] + ends[None, tokens], -np.inf)
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        shares = np.exp(scores - scores.max())
        shares /= shares.sum()
        sentence_of = np.searchsorted([start for start, _ in sentences], offsets[tokens, 0], side="right") - 1
        return Extract(
            span=(int(offsets[tokens[first], 0]), int(offsets[tokens[last], 1])),
            margin=float(scores.max() - starts[0] - ends[0]),
            certainty=float(shares.max()),
            by_sentence=np.bincount(sentence_of, shares.sum(1), len(sentences)),
        )
