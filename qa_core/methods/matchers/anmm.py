"""aNMM (Yang et al. 2016): weights shared by the value of a match, not its place, and a gate on question words."""

import torch
from torch import Tensor, nn

from qa_core.methods.layers import cosines, softmax_over
from qa_core.methods.matchers.base import WordMatcher, Words

BINS = 30
HIDDEN = 10


def binned(question: Words, entry: Words) -> Tensor:
    """For each question word, the sum of its cosines in each bin. The last bin is for the same word."""
    similarity = cosines(question.vectors, entry.vectors)
    bins = ((similarity + 1) / 2 * (BINS - 1)).long().clamp(0, BINS - 2)
    bins = bins.masked_fill(question.ids[:, :, None] == entry.ids[:, None], BINS - 1)
    in_bin = (bins[..., None] == torch.arange(BINS, device=bins.device)).float()
    return ((similarity * entry.mask[:, None])[:, :, None] @ in_bin)[:, :, 0]


class Anmm1(WordMatcher):
    RATE = 3e-2

    def __init__(self, table: Tensor) -> None:
        super().__init__(table)
        self.strength: nn.Module = nn.Linear(BINS, 1)
        self.gate = nn.Linear(self.word_width, 1, bias=False)
        # The paper's score lies between 0 and 1; the pipeline needs a logit. Training hardly moves the scale.
        self.scale, self.shift = nn.Parameter(torch.tensor(20.0)), nn.Parameter(torch.tensor(-10.0))

    def match(self, question: Words, entry: Words) -> Tensor:
        gates = softmax_over(self.gate(question.vectors)[..., 0] / self.word_width**0.5, question.mask)
        return self.scale * (gates * self.strength(binned(question, entry))[..., 0].sigmoid()).sum(1) + self.shift


class Anmm2(Anmm1):
    def __init__(self, table: Tensor) -> None:
        super().__init__(table)
        self.strength = nn.Sequential(nn.Linear(BINS, HIDDEN), nn.Sigmoid(), nn.Linear(HIDDEN, 1))
