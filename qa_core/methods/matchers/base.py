from typing import NamedTuple

from torch import Tensor, nn

from qa_core.methods.words import IDF_UNIT, PADDING

WIDTH = 64  # of hidden layers; the papers' are three to five times as wide


class Words(NamedTuple):
    ids: Tensor
    kinds: Tensor
    sentences: Tensor
    idf: Tensor
    mask: Tensor
    vectors: Tensor


class WordMatcher(nn.Module):
    """Scores a question against an entry from frozen word vectors."""

    RATE = 2e-3

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.table = nn.Embedding.from_pretrained(table)
        self.word_width = table.shape[1]

    def forward(self, question: Tensor, entry: Tensor) -> tuple[Tensor]:
        """Each is as `token_rows` gives it."""
        return (self.match(self.words(question), self.words(entry)).flatten(),)

    def words(self, rows: Tensor) -> Words:
        ids, kinds, sentences, idf = rows.unbind(-1)
        return Words(ids, kinds, sentences, idf.float() / IDF_UNIT, kinds != PADDING, self.table(ids))

    def match(self, question: Words, entry: Words) -> Tensor:
        """The logit of a match."""
        raise NotImplementedError
