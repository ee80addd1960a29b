"""Pretrained models as the torch modules that are exported. Each takes one unpadded text."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


class EncoderGraph(nn.Module):
    """A sentence-transformers model; gives the text's vector and its tokens'."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        transformer, *pooling = model
        self.transformer = transformer.auto_model
        self.transformer.set_attn_implementation("eager")
        self.pooling = nn.ModuleList(pooling)

    def forward(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        tokens = self.transformer(input_ids=ids)[0]
        features = {"token_embeddings": tokens, "attention_mask": torch.ones_like(ids)}
        for module in self.pooling:
            features = module(features)
        return features["sentence_embedding"], tokens


class RerankerGraph(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = copy.deepcopy(model)
        if model.config.model_type in ("bert", "electra", "roberta", "xlm-roberta"):
            layers = self.model.base_model.encoder.layer
            layers[-1] = FirstTokenLayer(layers[-1])

    def forward(self, ids: Tensor, types: Tensor) -> tuple[Tensor]:
        return (self.model(input_ids=ids, token_type_ids=types).logits[:, -1],)


class FirstTokenLayer(nn.Module):
    """A last layer that works out only the token which the classifier reads: a seventh less work in six layers."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, states: Tensor, *_: Any, **__: Any) -> Tensor:
        return attend(self.layer, states[:, :1], states)


class ReaderGraph(nn.Module):
    def __init__(self, model: Any, outputs: Sequence[str] = ("start_logits", "end_logits")) -> None:
        super().__init__()
        self.model, self.outputs = model, outputs

    def forward(self, ids: Tensor, types: Tensor) -> tuple[Tensor, ...]:
        # DistilBERT has no token types; adding nothing keeps the input in the graph.
        typed = hasattr(self.model.config, "type_vocab_size")
        output = self.model(input_ids=ids, token_type_ids=types) if typed else self.model(input_ids=ids + 0 * types)
        return tuple(output[name] for name in self.outputs)


def attend(layer: Any, queries: Tensor, states: Tensor, allowed: Tensor | None = None) -> Tensor:
    """A BERT layer's output for `queries`. `allowed` is batch x query x state."""
    attention = layer.attention.self

    def heads(values: Tensor) -> Tensor:
        return values.reshape(values.shape[0], -1, attention.num_attention_heads, attention.attention_head_size)

    scores = heads(attention.query(queries)).transpose(1, 2) @ heads(attention.key(states)).permute(0, 2, 3, 1)
    scores = scores * attention.attention_head_size**-0.5
    if allowed is not None:
        scores = scores.masked_fill(~allowed[:, None], -1e4)
    mixed = (scores.softmax(-1) @ heads(attention.value(states)).transpose(1, 2)).transpose(1, 2).flatten(2)
    attended = layer.attention.output(mixed, queries)
    return layer.output(layer.intermediate(attended), attended)
