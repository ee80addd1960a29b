"""MCAN (Tay et al. 2018), by its outline: four attentions, each cast to three scalars that join the word."""

import torch
from torch import Tensor, nn

from qa_core.methods.layers import Highway, attended, dense, max_pool, mean_pool, softmax_over
from qa_core.methods.matchers.base import WIDTH, WordMatcher, Words

FACTORS = 10


class Sum(nn.Module):
    def __init__(self, _: int) -> None:
        super().__init__()

    def forward(self, values: Tensor) -> Tensor:
        return values.sum(-1, keepdim=True) / WIDTH**0.5


def _neuron(width: int) -> nn.Module:
    """It starts as the sum. From random weights, a word's match with its like is as often hidden as passed on."""
    linear = nn.Linear(width, 1)
    nn.init.constant_(linear.weight, WIDTH**-0.5)
    return nn.Sequential(linear, nn.GELU())


class FactorisationMachine(nn.Module):
    """A linear term, and a weight `v_i.v_j` for the product of each two inputs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear, self.factors = nn.Linear(width, 1), nn.Parameter(torch.randn(width, FACTORS) / width**0.5 / 2)

    def forward(self, values: Tensor) -> Tensor:
        pairs = (values @ self.factors) ** 2 - values**2 @ self.factors**2
        return self.linear(values) + pairs.sum(-1, keepdim=True) / 2


class Mcan(WordMatcher):
    def __init__(self, table: Tensor, compression: str) -> None:
        super().__init__(table)
        compress = {"sum": Sum, "dense": _neuron, "fm": FactorisationMachine}[compression]
        self.embed = nn.Sequential(nn.Linear(self.word_width, WIDTH), Highway(WIDTH), nn.LayerNorm(WIDTH))
        self.project = dense(WIDTH, WIDTH)
        self.casts = nn.ModuleList(
            nn.ModuleList(compress(width) for width in (2 * WIDTH, WIDTH, WIDTH)) for _ in range(4)
        )
        self.read = nn.LSTM(WIDTH + 12, WIDTH, batch_first=True)
        self.predict = nn.Sequential(dense(8 * WIDTH, WIDTH), Highway(WIDTH), Highway(WIDTH), nn.Linear(WIDTH, 1))

    def cast(self, own: Tensor, other: Tensor, own_mask: Tensor, other_mask: Tensor) -> Tensor:
        """Twelve scalars for each word."""
        projected = self.project(own)
        across = self.project(other) @ projected.transpose(1, 2)
        attentions = [
            softmax_over(pool(across, other_mask), own_mask)[..., None] * own for pool in (max_pool, mean_pool)
        ]
        attentions.append(attended(across.transpose(1, 2), other, other_mask))
        attentions.append(attended(projected @ projected.transpose(1, 2), own, own_mask))
        scalars = [
            compress(view)
            for casts, found in zip(self.casts, attentions, strict=True)
            for compress, view in zip(casts, (torch.cat([found, own], -1), found * own, found - own), strict=True)
        ]
        return torch.cat(scalars, -1)

    def match(self, question: Words, entry: Words) -> Tensor:
        def pooled(own: Tensor, other: Tensor, own_mask: Tensor, other_mask: Tensor) -> Tensor:
            states = self.read(torch.cat([own, self.cast(own, other, own_mask, other_mask)], -1))[0]
            return torch.cat([mean_pool(states, own_mask), max_pool(states, own_mask)], -1)

        first, second = self.embed(question.vectors), self.embed(entry.vectors)
        a, b = pooled(first, second, question.mask, entry.mask), pooled(second, first, entry.mask, question.mask)
        return self.predict(torch.cat([a, b, a * b, a - b], -1))
