"""Fine-tuning Keyword-BERT: a question's own entry must outscore its rivals."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from qa_core.faq.keyword_bert import KeywordBert
from qa_core.faq.matcher import matcher_inputs
from qa_core.learning.pairs import PairMaker
from qa_core.learning.pool import Pool
from qa_core.learning.recipe import Recipe
from qa_core.learning.trainer import Contest, contest_loss, freeze_below, optimise, pretrained
from qa_core.progress import Progress
from qa_core.runtime.export import export_matcher, load_reranker, load_tokenizer

LAYERS = 3
RATE, FUSION_RATE = 1e-4, 1e-3
SCALE = 0.5  # the re-ranker's logits are bolder than odds, and are left so
QUESTIONS = 8  # a step
ENTRY_WORDS = 60
PASSES = 2
MOST_TOKENS = 130_000


def tune_matcher(pool: Pool, name: str, recipe: Recipe, progress: Progress) -> bytes | None:
    """None if too few entries have a second question to learn from."""
    maker = PairMaker(pool)
    if len(maker.anchors) < QUESTIONS:
        return None
    model, tokenizer = KeywordBert(pretrained(load_reranker, name)), pretrained(load_tokenizer, name)
    freeze_below(model.reranker.base_model, LAYERS)

    def contest(row: int) -> Contest:
        return [
            matcher_inputs(tokenizer, question, _opening(entry.text), pool.snapshot.keywords.spans)
            for question, entry in maker.contest(row, recipe.negatives)
        ]

    padding = {"ids": model.reranker.config.pad_token_id, "types": 0, "sides": -1, "keywords": 0}
    loss = partial(contest_loss, model, padding, recipe.loss, scale=SCALE)
    batches: Iterator[list[Contest]] = (list(map(contest, rows)) for rows in pool.rounds(QUESTIONS, maker.anchors))
    step_tokens = np.mean([sum(pair["ids"].size for each in batch for pair in each) for batch in islice(batches, 5)])
    steps = int(min(PASSES * len(maker.anchors) / QUESTIONS, recipe.effort * MOST_TOKENS / step_tokens)) + 1
    rates = {model.reranker: RATE, model.keyword_layer: RATE, model.fusion: FUSION_RATE}
    optimise(model, rates, batches, loss, steps, progress, "Training Keyword-BERT")
    return export_matcher(model, tokenizer)


def _opening(text: str) -> str:
    return " ".join(text.split()[:ENTRY_WORDS])
