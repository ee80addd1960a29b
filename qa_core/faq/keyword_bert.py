"""Keyword-BERT (Miao et al. 2020) in torch, for export and training. `matcher.py` serves it."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from qa_core.runtime.graphs import attend


def keyword_mask(sides: Tensor, keywords: Tensor) -> Tensor:
    """Who may attend to whom: each text to the other's keywords, or to all of the other if it has none."""
    in_a, in_b, flagged = sides == 1, sides == 2, keywords == 1

    def offered(side: Tensor) -> Tensor:
        has_keywords = (side & flagged).sum(1, keepdim=True) > 0
        return side & (flagged | ~has_keywords)

    return (in_a[:, :, None] & offered(in_b)[:, None, :]) | (in_b[:, :, None] & offered(in_a)[:, None, :])


class KeywordBert(nn.Module):
    """A pretrained re-ranker with a keyword layer beside its last. The fusion starts at zero, so it starts level."""

    def __init__(self, reranker: Any) -> None:
        super().__init__()
        self.reranker = reranker
        self.keyword_layer = copy.deepcopy(reranker.base_model.encoder.layer[-1])
        self.fusion = nn.Linear(4 * reranker.config.hidden_size, 1, bias=False)
        nn.init.zeros_(self.fusion.weight)

    def forward(self, ids: Tensor, types: Tensor, sides: Tensor, keywords: Tensor) -> tuple[Tensor]:
        """The logit of a match. `sides` is 1 in the question, 2 in the entry, 0 on special tokens, -1 on padding."""
        base = self.reranker.base_model
        states = base.embeddings(input_ids=ids, token_type_ids=types)
        unpadded = (sides >= 0)[:, None, :]
        *lower, last = base.encoder.layer
        for layer in lower:
            states = attend(layer, states, states, unpadded)

        first = attend(last, states[:, :1], states, unpadded)
        pooler = getattr(base, "pooler", None)
        relevance = self.reranker.classifier(pooler(first) if pooler else first)[:, -1]

        attended = attend(self.keyword_layer, states, states, keyword_mask(sides, keywords))
        a, b = (_mean(attended, sides == side) for side in (1, 2))
        return (relevance + self.fusion(torch.cat([a, b, a - b, b - a], -1))[:, 0],)


def _mean(states: Tensor, chosen: Tensor) -> Tensor:
    weights = chosen[:, :, None].to(states.dtype)
    return (states * weights).sum(1) / weights.sum(1).clamp(min=1)
