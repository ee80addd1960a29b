"""The Recurrent Chunking Mechanism (Gong et al. 2020): what it adds to a reader, and its three losses."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from qa_core.methods.rcm.chunks import STRIDES


class GatedRecurrence(nn.Module):
    """Its memory is the last state, and whether there is one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = nn.Linear(2 * width, 2)

    def forward(self, chunk: Tensor, memory: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        state, begun = memory
        kept = self.gates(torch.cat([chunk, state], -1)).softmax(-1)[:, 1:] * begun
        return (1 - kept) * chunk + kept * state, torch.ones_like(begun)


class ChunkHeads(nn.Module):
    def __init__(self, span: nn.Linear, recurrence: str) -> None:
        """`span` is the reader's own last layer."""
        super().__init__()
        width = span.in_features
        self.span = copy.deepcopy(span).requires_grad_(True)
        self.recurrence = GatedRecurrence(width) if recurrence == "gated" else nn.LSTMCell(width, width)
        self.scorer, self.policy = nn.Linear(width, 1), nn.Linear(width, len(STRIDES))

    def forward(self, states: Tensor, memory: Tensor) -> tuple[Tensor, ...]:
        """Logits of the starts, the ends, the chunk holding the answer, and each stride; then the new memory.

        The memory is 1 x 2 x width, and zero before the first chunk.
        """
        state, rest = self.recurrence(states[:, 0], (memory[:, 0], memory[:, 1]))
        starts, ends = self.span(states).unbind(-1)
        return starts, ends, self.scorer(state)[:, 0], self.policy(state), torch.stack([state, rest], 1)


class Step(NamedTuple):
    """One chunk of a training episode."""

    holds: bool  # the whole answer
    span_loss: Tensor  # minus the log chance of the answer's start and end; 0 if it does not hold them
    chunk_logit: Tensor
    stride_log_chance: Tensor  # of the stride taken after it


def returns(steps: Sequence[Step]) -> list[float]:
    """A chunk earns its own reward as far as its scorer believes in it, and otherwise what follows."""
    rewards = [step.holds * (-step.span_loss).exp().item() for step in steps]
    found = rewards[-1:]
    for step, reward in zip(steps[-2::-1], rewards[-2::-1], strict=True):
        belief = step.chunk_logit.sigmoid().item()
        found.insert(0, belief * reward + (1 - belief) * found[0])
    return found


def losses(steps: Sequence[Step]) -> tuple[Tensor, Tensor, Tensor]:
    """Of the answer, the chunk scorer, and the stride policy by REINFORCE."""
    logits = torch.stack([step.chunk_logit for step in steps])
    held = logits.new_tensor([step.holds for step in steps])
    strides = torch.stack([step.stride_log_chance for step in steps])[:-1]
    return (
        torch.stack([step.span_loss for step in steps]).sum(),
        nn.functional.binary_cross_entropy_with_logits(logits, held, reduction="sum"),
        -(strides * strides.new_tensor(returns(steps)[1:])).sum(),
    )
