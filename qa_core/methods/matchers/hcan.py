"""HCAN (Rao et al. 2019): relevance matching and semantic matching, at every layer of a shared encoder."""

import torch
from torch import Tensor, nn

from qa_core.methods.layers import BiLstm, Convolution, Trilinear, attended, dense, max_pool, mean_pool, softmax_over
from qa_core.methods.matchers.base import WIDTH, WordMatcher, Words

LAYERS = 2


def relevance(products: Tensor, question_mask: Tensor, entry_mask: Tensor, idf: Tensor) -> Tensor:
    """Batch x 2: the question terms' best and mean shares of the entry's tokens, weighted by idf."""
    shares = softmax_over(products, question_mask[:, :, None], 1).transpose(1, 2)
    pooled = torch.stack([max_pool(shares, entry_mask), mean_pool(shares, entry_mask)], -1)
    return (pooled * idf[..., None]).sum(1) / idf.sum(1, keepdim=True).clamp(min=0.1)


class SemanticMatch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.affinity, self.read = Trilinear(WIDTH), BiLstm(4 * WIDTH, WIDTH // 2)

    def forward(self, question: Tensor, entry: Tensor, question_mask: Tensor, entry_mask: Tensor) -> Tensor:
        affinity = self.affinity(question, entry)
        asked = attended(affinity.transpose(1, 2), question, question_mask)
        gist = attended(max_pool(affinity, question_mask)[:, None], entry, entry_mask)
        return max_pool(self.read(torch.cat([entry, asked, entry * asked, gist * asked], -1), entry_mask), entry_mask)


class Hcan(WordMatcher):
    def __init__(self, table: Tensor, encoder: str) -> None:
        """`deep` stacks convolutions, `wide` sets ever longer ones side by side, and `contextual` stacks BiLSTMs."""
        super().__init__(table)
        self.stacked = encoder != "wide"
        widths = [WIDTH if self.stacked and number else self.word_width for number in range(LAYERS)]
        self.layers = nn.ModuleList(
            BiLstm(width, WIDTH)
            if encoder == "contextual"
            else Convolution(width, WIDTH, 2 if self.stacked else 1 + 2 * number)
            for number, width in enumerate(widths)
        )
        self.semantic = nn.ModuleList(SemanticMatch() for _ in range(LAYERS))
        features = 2 * (LAYERS + 1) + LAYERS * WIDTH // 2
        self.predict = nn.Sequential(dense(features, WIDTH), dense(WIDTH, WIDTH // 2), nn.Linear(WIDTH // 2, 1))

    def encode(self, text: Words) -> list[Tensor]:
        """The embeddings, then each layer's output."""
        levels = [text.vectors]
        for layer in self.layers:
            encoded = layer(levels[-1 if self.stacked else 0], text.mask)
            levels.append(nn.functional.layer_norm(encoded, (WIDTH,)))
        return levels

    def match(self, question: Words, entry: Words) -> Tensor:
        levels, masks = list(zip(self.encode(question), self.encode(entry), strict=True)), (question.mask, entry.mask)
        features = [4 * relevance(a @ b.transpose(1, 2) * WIDTH**-0.5, *masks, question.idf) for a, b in levels]
        features += [match(a, b, *masks) for match, (a, b) in zip(self.semantic, levels[1:], strict=True)]
        return self.predict(torch.cat(features, -1))
