"""Fine-tuning the dense encoder: a question is drawn to its answer's texts, and away from hard negatives."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from qa_core.learning.pool import Pool
from qa_core.learning.recipe import Recipe
from qa_core.learning.trainer import freeze_below, in_chunks, optimise, pretrained, ranking_loss
from qa_core.progress import Progress
from qa_core.runtime.export import export_encoder, load_encoder, load_tokenizer

LAYERS = 3
RATE = 2e-4
SCALE = 15.0
ANCHORS = 12  # a step; each brings a positive, a negative and that one's positive
TEXT_TOKENS = 64
PASSES = 1.5  # over the anchors
MOST_TOKENS = 120_000


def tune_encoder(pool: Pool, name: str, recipe: Recipe, progress: Progress) -> bytes:
    model, tokenizer = pretrained(load_encoder, name), pretrained(load_tokenizer, name)
    freeze_below(model[0].auto_model, LAYERS)
    inputs = _inputs(pool, model, tokenizer)

    def loss(rows: list[int]) -> Tensor:
        padding = {"input_ids": model.tokenizer.pad_token_id, "attention_mask": 0}
        vectors = in_chunks(lambda chunk: model(chunk)["sentence_embedding"], [inputs[row] for row in rows], padding)
        vectors = torch.nn.functional.normalize(vectors)
        pool.vectors[rows] = vectors.detach().cpu().numpy()  # so the next negatives are mined by this model
        asking = [at for at, row in enumerate(rows) if pool.texts[row].example]
        columns, candidates = np.array(rows), vectors
        if recipe.negatives == "dynamic":
            # Every other text competes too, as it was last seen. That costs next to nothing.
            rest = np.setdiff1d(np.arange(len(pool.texts)), rows)
            columns = np.concatenate([columns, rest])
            candidates = torch.cat([vectors, torch.from_numpy(pool.vectors[rest]).to(vectors.device)])
        right = np.array([np.isin(columns, pool.positives(rows[at])) for at in asking])
        wrong = np.array([pool.wrong_for(rows[at])[columns] for at in asking])
        masks = (torch.from_numpy(mask).to(vectors.device) for mask in (right, wrong))
        return ranking_loss(recipe.loss, SCALE * vectors[asking] @ candidates.T, *masks)

    batches = _batches(pool, recipe)
    step_tokens = np.mean([sum(inputs[row]["input_ids"].size for row in rows) for rows in islice(batches, 10)])
    steps = int(min(PASSES * len(pool.anchors) / ANCHORS, recipe.effort * MOST_TOKENS / step_tokens)) + 1
    optimise(model, {model: RATE}, batches, loss, steps, progress, "Training the encoder")
    return export_encoder(model, tokenizer)


def _inputs(pool: Pool, model: Any, tokenizer: Tokenizer) -> list[dict[str, np.ndarray]]:
    tokenizer.enable_truncation(TEXT_TOKENS)
    prompted = [
        (model.prompts.get("query" if text.is_question else "document") or "") + text.words for text in pool.texts
    ]
    encodings = map(tokenizer.encode, prompted)
    return [
        {"input_ids": np.array([each.ids]), "attention_mask": np.array([each.attention_mask])} for each in encodings
    ]


def _batches(pool: Pool, recipe: Recipe) -> Iterator[list[int]]:
    for anchors in pool.rounds(ANCHORS):
        rows = []
        for anchor in anchors:
            for row in (anchor, pool.negative(anchor, recipe.negatives)):
                if row is not None:
                    rows += [row, pool.random.choice(pool.positives(row) or [row])]
        yield list(dict.fromkeys(rows))
