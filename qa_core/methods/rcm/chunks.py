"""A text as the chunks that a reader of limited length can take of it, after the dialogue's questions."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from qa_core.runtime.session import QUESTION_TOKENS, encode_pair

LENGTH = 192  # of the reader's whole input
CHUNKS = 4  # that are read
STRIDES = (-16, 16, 32, 64, 128)


class Chunks:
    """A chunk is named by the token that it starts at."""

    def __init__(self, tokenizer: Tokenizer, questions: Sequence[str], text: str) -> None:
        encoding = tokenizer.encode(text, add_special_tokens=False)
        self.offsets, self._ids = np.array(encoding.offsets, np.int64).reshape(-1, 2), encoding.ids
        # The pair with a one-token text shows where a chunk goes.
        self._frame = encode_pair(tokenizer, _newest_first(tokenizer, questions), "a", LENGTH)
        self.lead = self._frame.sequence_ids.index(1)
        self.size = min(LENGTH - len(self._frame) + 1, len(self._ids))
        self.last = len(self._ids) - self.size

    def inputs(self, start: int) -> dict[str, np.ndarray]:
        ids, types, at = self._frame.ids, self._frame.type_ids, self.lead
        return {
            "ids": np.array([ids[:at] + self._ids[start : start + self.size] + ids[at + 1 :]]),
            "types": np.array([types[:at] + [types[at]] * self.size + types[at + 1 :]]),
        }

    def moved(self, start: int, stride: int) -> int:
        return min(max(start + stride, 0), self.last)

    def open_strides(self, read: Sequence[int]) -> list[bool]:
        """Those that lead on from the last chunk read to a new one. Free to stay, a weak policy learns only that."""
        return [self.moved(read[-1], stride) not in read for stride in STRIDES]

    def windows(self, stride: int) -> list[int]:
        """Enough at a fixed stride to cover the text."""
        return [*range(0, self.last, stride), self.last]

    def place(self, start: int, answer: tuple[int, int] | None) -> tuple[int, int] | None:
        """Where a span of the text's tokens is in a chunk's input, if the chunk holds all of it."""
        if answer is None or answer[0] < start or answer[1] >= start + self.size:
            return None
        return answer[0] - start + self.lead, answer[1] - start + self.lead


def _newest_first(tokenizer: Tokenizer, questions: Sequence[str]) -> str:
    """In the paper's order, oldest first, a reader with so little training keeps answering an earlier question."""
    dialogue = " ".join(reversed(questions))
    fitting = tokenizer.encode(dialogue, add_special_tokens=False).offsets[:QUESTION_TOKENS]
    return dialogue[: max([len(questions[-1]), *(end for _, end in fitting)])]
