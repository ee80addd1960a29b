"""RE2 (Yang et al. 2019): blocks that encode, align and fuse, each fed the embeddings and the earlier blocks."""

import torch
from torch import Tensor, nn

from qa_core.methods.layers import Convolution, attended, dense, max_pool
from qa_core.methods.matchers.base import WIDTH, WordMatcher, Words

BLOCKS = 2


def augmented_residual(embeddings: Tensor, outputs: list[Tensor]) -> Tensor:
    """A block's input, from the outputs of the blocks before it."""
    if not outputs:
        return embeddings
    carried = outputs[0]
    for output in outputs[1:]:
        carried = (carried + output) / 2**0.5
    return torch.cat([carried, embeddings], -1)


class Block(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        width = inputs + WIDTH
        self.encoder = nn.ModuleList([Convolution(inputs, WIDTH, 3), Convolution(WIDTH, WIDTH, 3)])
        # Normalised, so that a word is nearest to itself from the start.
        self.project = nn.Sequential(dense(width, WIDTH), nn.LayerNorm(WIDTH))
        self.temperature = nn.Parameter(torch.tensor(WIDTH**-0.5))
        self.views = nn.ModuleList(dense(2 * width, WIDTH) for _ in range(3))
        self.fusion = dense(3 * WIDTH, WIDTH)

    def forward(self, a: Tensor, b: Tensor, a_mask: Tensor, b_mask: Tensor) -> tuple[Tensor, Tensor]:
        a, b = self.encode(a, a_mask), self.encode(b, b_mask)
        affinity = self.temperature * self.project(a) @ self.project(b).transpose(1, 2)
        return self.fuse(a, attended(affinity, b, b_mask)), self.fuse(b, attended(affinity.transpose(1, 2), a, a_mask))

    def encode(self, values: Tensor, mask: Tensor) -> Tensor:
        encoded = values
        for layer in self.encoder:
            encoded = nn.functional.gelu(layer(encoded, mask))
        return torch.cat([values, encoded], -1)

    def fuse(self, own: Tensor, aligned: Tensor) -> Tensor:
        compared = zip(self.views, (aligned, own - aligned, own * aligned), strict=True)
        return self.fusion(torch.cat([view(torch.cat([own, other], -1)) for view, other in compared], -1))


class Re2(WordMatcher):
    def __init__(self, table: Tensor) -> None:
        super().__init__(table)
        self.narrow = nn.Sequential(nn.Linear(self.word_width, WIDTH), nn.LayerNorm(WIDTH))
        self.blocks = nn.ModuleList(Block(WIDTH * (2 if number else 1)) for number in range(BLOCKS))
        self.predict = nn.Sequential(dense(4 * WIDTH, WIDTH), nn.Linear(WIDTH, 1))

    def match(self, question: Words, entry: Words) -> Tensor:
        embedded = [self.narrow(text.vectors) for text in (question, entry)]
        outputs: list[tuple[Tensor, Tensor]] = []
        for block in self.blocks:
            inputs = [augmented_residual(embedded[side], [pair[side] for pair in outputs]) for side in (0, 1)]
            outputs.append(block(*inputs, question.mask, entry.mask))
        a, b = max_pool(outputs[-1][0], question.mask), max_pool(outputs[-1][1], entry.mask)
        return self.predict(torch.cat([a, b, a - b, a * b], -1))
