"""MIX (Chen et al. 2018), by its outline: n-gram similarities, weighted three ways, read as an image."""

import torch
from torch import Tensor, nn

from qa_core.methods.layers import NEVER, Convolution, cosines, dense, max_pool, mean_pool
from qa_core.methods.matchers.base import WIDTH, WordMatcher, Words
from qa_core.methods.matchers.serving import ENTRY_TOKENS, QUESTION_TOKENS
from qa_core.methods.words import KINDS

FILTERS = 16
USUAL_IDF = 3.0


class Mix(WordMatcher):
    def __init__(self, table: Tensor) -> None:
        super().__init__(table)
        self.grams = nn.ModuleList(Convolution(self.word_width, WIDTH, size) for size in (1, 2, 3))
        self.by_kind = nn.Parameter(torch.ones(len(KINDS), len(KINDS)))
        self.by_position = nn.Parameter(torch.ones(QUESTION_TOKENS, ENTRY_TOKENS))
        self.convolution = nn.Conv2d(27, FILTERS, 3, padding=1)
        self.predict = nn.Sequential(dense(2 * FILTERS, WIDTH), nn.Linear(WIDTH, 1))

    def channels(self, question: Words, entry: Words) -> Tensor:
        """Batch x 27 x question tokens x entry tokens: each of nine similarities under each of three weightings."""
        a, b = (torch.stack([gram(text.vectors, text.mask) for gram in self.grams], 1) for text in (question, entry))
        similarities = cosines(a[:, :, None], b[:, None]).flatten(1, 2)
        rarity = question.idf[:, :, None] * entry.idf[:, None] / USUAL_IDF**2
        kinds = self.by_kind.flatten()[question.kinds[:, :, None] * len(KINDS) + entry.kinds[:, None]]
        positions = self.by_position[: a.shape[2], : b.shape[2]].expand_as(rarity)
        weights = (
            torch.stack([rarity, kinds, positions], 1) * (question.mask[:, :, None] & entry.mask[:, None])[:, None]
        )
        return (similarities[:, :, None] * weights[:, None]).flatten(1, 2)

    def match(self, question: Words, entry: Words) -> Tensor:
        image = self.convolution(self.channels(question, entry)).masked_fill(~entry.mask[:, None, None], NEVER)
        by_token = image.max(-1).values.relu().transpose(1, 2)
        return self.predict(torch.cat([mean_pool(by_token, question.mask), max_pool(by_token, question.mask)], -1))
