"""Training a late-interaction projection over the frozen encoder."""

from functools import lru_cache, partial

import numpy as np
import torch

from qa_core.learning.trainer import Contest, contest_loss, optimise
from qa_core.methods.catalogue import Method
from qa_core.methods.late.serving import passage_inputs, question_inputs
from qa_core.methods.material import Material
from qa_core.runtime.quantize import export_int8

RATE = 5e-4
QUESTIONS, RIVALS = 8, 3  # a step, and for each question
PASSES, MOST_STEPS = 2, 250
SAMPLED_STEPS = 5  # whose tokens give the projection's start
PADDING = {"question": 0, "question_ids": -1, "passage": 0, "passage_ids": -1}


def train(method: Method, material: Material) -> bytes | None:
    pool, recipe = material.pool, material.recipe
    # An editor's phrasing is part of its entry's text, so it would match itself.
    anchors = [row for row in pool.anchors if (example := pool.texts[row].example) and example.voters]
    if len(anchors) < QUESTIONS:
        return None
    asked = lru_cache(2_000)(partial(question_inputs, snapshot=pool.snapshot))

    def contest(row: int) -> Contest:
        rows = [row, *filter(None, (pool.negative(row, recipe.negatives) for _ in range(RIVALS)))]
        targets = list(dict.fromkeys(pool.texts[each].target for each in rows))
        return [asked(pool.texts[row].words) | passage for passage in passage_inputs(targets, pool.snapshot)]

    batches = (list(map(contest, rows)) for rows in pool.rounds(QUESTIONS, anchors))
    sample = [pair for _ in range(SAMPLED_STEPS) for contest in next(batches) for pair in contest]
    model = method.build(torch.from_numpy(np.concatenate([pair["passage"][0] for pair in sample])))
    steps = int(recipe.effort * min(PASSES * len(anchors) / QUESTIONS, MOST_STEPS)) + 1
    loss = partial(contest_loss, model, PADDING, recipe.loss)
    optimise(model, {model: RATE}, batches, loss, steps, material.progress, "Training late interaction")
    return export_int8(model, sample[:30], transformer=False)
