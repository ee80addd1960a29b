"""Layers that several methods share. Tensors are batch x tokens x width, and a mask is batch x tokens."""

import torch
from torch import Tensor, nn

from qa_core.learning.trainer import pretrained
from qa_core.runtime.export import load_encoder

NEVER = -1e4


def principal_axes(vectors: Tensor, count: int) -> Tensor:
    """Count x width: the directions that keep the most of the vectors."""
    return torch.linalg.eigh(vectors.T @ vectors).eigenvectors.T.flip(0)[:count]


def word_vectors(encoder: str, width: int | None = None) -> Tensor:
    """The encoder's embedding table, with each row of unit variance. Narrowing it blurs which words are alike."""
    table = pretrained(load_encoder, encoder)[0].auto_model.get_input_embeddings().weight.detach()
    table = table - table.mean(0)
    table = table @ principal_axes(table, width or table.shape[1]).T
    return nn.functional.normalize(table) * table.shape[1] ** 0.5


def dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(_keeping_scale(inputs, outputs), nn.GELU())


def _keeping_scale(inputs: int, outputs: int) -> nn.Linear:
    """Under torch's own start, a signal fades to a third with each layer."""
    linear = nn.Linear(inputs, outputs)
    nn.init.normal_(linear.weight, std=(1.5 / inputs) ** 0.5)
    return linear


def softmax_over(scores: Tensor, allowed: Tensor, dim: int = -1) -> Tensor:
    return scores.masked_fill(~allowed, NEVER).softmax(dim)


def attended(affinity: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """For each row of `affinity`, its softmax-weighted sum of the values."""
    return softmax_over(affinity, mask[:, None]) @ values


def max_pool(values: Tensor, mask: Tensor) -> Tensor:
    return values.masked_fill(~mask[..., None], NEVER).max(1).values


def mean_pool(values: Tensor, mask: Tensor) -> Tensor:
    weights = mask[..., None].to(values.dtype)
    return (values * weights).sum(1) / weights.sum(1).clamp(min=1)


def cosines(first: Tensor, second: Tensor) -> Tensor:
    return nn.functional.normalize(first, dim=-1) @ nn.functional.normalize(second, dim=-1).transpose(-1, -2)


class Convolution(nn.Module):
    """Over tokens, keeping their number. Padding counts as zero, so it changes no result."""

    def __init__(self, inputs: int, outputs: int, kernel: int) -> None:
        super().__init__()
        self.kernel, self.linear = kernel, _keeping_scale(kernel * inputs, outputs)

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        length = values.shape[1]
        padded = nn.functional.pad(values * mask[..., None], (0, 0, (self.kernel - 1) // 2, self.kernel // 2))
        return self.linear(torch.cat([padded[:, at : at + length] for at in range(self.kernel)], -1))


class BiLstm(nn.Module):
    """Each text is reversed within its own length, so padding changes no result."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(inputs, outputs // 2, batch_first=True) for _ in range(2))

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        places, lengths = torch.ones_like(mask, dtype=torch.long).cumsum(1) - 1, mask.long().sum(1, keepdim=True)
        order = torch.where(mask, lengths - 1 - places, places)[..., None]

        def reverse(each: Tensor) -> Tensor:
            return each.gather(1, order.expand_as(each))

        return torch.cat([self.forwards(values)[0], reverse(self.backwards(reverse(values))[0])], -1)


class Highway(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change, self.gate = dense(width, width), nn.Linear(width, width)

    def forward(self, values: Tensor) -> Tensor:
        return values + self.gate(values).sigmoid() * (self.change(values) - values)


class Trilinear(nn.Module):
    """The affinity `w1.a + w2.b + a.(W b)` of every pair, with a diagonal W that starts as a scaled dot product."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(width, 1), nn.Linear(width, 1, bias=False)
        self.both = nn.Parameter(torch.full((width,), width**-0.5))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        product = (first * self.both) @ second.transpose(1, 2)
        return self.first(first) + self.second(second).transpose(1, 2) + product


class AttentionPool(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, width // 2), nn.Tanh(), nn.Linear(width // 2, 1, bias=False))

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        return attended(self.score(values).transpose(1, 2), values, mask)[:, 0]
