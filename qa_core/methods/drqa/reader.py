"""DrQA's reader (Chen et al. 2017): BiLSTMs over word vectors, match flags and an aligned question."""

import torch
from torch import Tensor, nn

from qa_core.methods.drqa.serving import FEATURES
from qa_core.methods.layers import NEVER, BiLstm, attended

LAYERS, WIDTH = 3, 96


class StackedBiLstm(nn.Module):
    """Gives every layer's output, side by side."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(BiLstm(WIDTH if number else inputs, WIDTH) for number in range(LAYERS))

    def forward(self, values: Tensor, mask: Tensor) -> Tensor:
        outputs = [values]
        for layer in self.layers:
            outputs.append(layer(outputs[-1], mask))
        return torch.cat(outputs[1:], -1)


class DocumentReader(nn.Module):
    def __init__(self, table: Tensor) -> None:
        super().__init__()
        width, encoded = table.shape[1], LAYERS * WIDTH
        self.table, self.dropout = nn.Embedding.from_pretrained(table / 2), nn.Dropout(0.2)
        self.align = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.question, self.paragraph = StackedBiLstm(width), StackedBiLstm(2 * width + FEATURES)
        self.merge, self.start, self.end = nn.Linear(encoded, 1), *(nn.Linear(encoded, encoded) for _ in range(2))

    def aligned(self, words: Tensor, asked: Tensor, asked_mask: Tensor) -> Tensor:
        """For each word of the paragraph, the question's words that are like it."""
        return attended(self.align(words) @ self.align(asked).transpose(1, 2), asked, asked_mask)

    def forward(self, question: Tensor, ids: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each token starting and ending the answer. Padding has the id -1."""
        asked_mask, mask = question >= 0, ids >= 0
        asked, words = (self.dropout(self.table(each.clamp(min=0))) for each in (question, ids))
        paragraph = self.paragraph(torch.cat([words, self.aligned(words, asked, asked_mask), features], -1), mask)
        states = self.question(asked, asked_mask)
        summary = attended(self.merge(states).transpose(1, 2), states, asked_mask)
        start, end = ((paragraph * head(summary)).sum(-1).masked_fill(~mask, NEVER) for head in (self.start, self.end))
        return start, end
