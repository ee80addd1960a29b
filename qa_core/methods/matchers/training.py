"""Training a word matcher from scratch, on the contests that Keyword-BERT learns from."""

from functools import lru_cache, partial

import torch

from qa_core.learning.pairs import PairMaker
from qa_core.learning.trainer import Contest, contest_loss, optimise
from qa_core.methods.catalogue import Method
from qa_core.methods.layers import word_vectors
from qa_core.methods.matchers.serving import entry_lines, text_rows
from qa_core.methods.material import Material
from qa_core.runtime.quantize import export_int8

QUESTIONS = 8  # a step
PASSES, MOST_STEPS = 12, 1_200
PADDING = {"question": 0, "entry": 0}


def train(method: Method, material: Material) -> bytes | None:
    pool, recipe = material.pool, material.recipe
    maker = PairMaker(pool)
    if len(maker.anchors) < QUESTIONS:
        return None
    torch.manual_seed(0)
    model = method.build(word_vectors(material.models["encoder"]))
    rows = lru_cache(20_000)(partial(text_rows, pool.snapshot.models.encoder.tokenizer, pool.snapshot.keywords))

    def contest(row: int) -> Contest:
        return [
            {"question": rows(question, True), "entry": rows(entry_lines(entry), False)}
            for question, entry in maker.contest(row, recipe.negatives)
        ]

    batches = (list(map(contest, anchors)) for anchors in pool.rounds(QUESTIONS, maker.anchors))
    steps = int(recipe.effort * min(PASSES * len(maker.anchors) / QUESTIONS, MOST_STEPS)) + 1
    loss = partial(contest_loss, model, PADDING, recipe.loss, as_odds=True)
    optimise(model, {model: model.RATE}, batches, loss, steps, material.progress, "Training the matcher")
    return export_int8(model, [pair for contest in next(batches) for pair in contest], transformer=False)
