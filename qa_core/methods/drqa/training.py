"""Training DrQA's reader from scratch."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from qa_core.learning.trainer import optimise, padded, pretrained, span_loss
from qa_core.methods.catalogue import Method
from qa_core.methods.drqa.serving import reader_inputs
from qa_core.methods.layers import word_vectors
from qa_core.methods.material import Material
from qa_core.methods.reading_data import ReadingExample, token_span
from qa_core.runtime.export import load_tokenizer
from qa_core.runtime.quantize import export_int8

WORD_WIDTH = 128
RATE = 4e-3
QUESTIONS = 16  # a step
PASSES, MOST_STEPS = 10, 1_500
SORTED_STEPS = 20  # whose texts are grouped by length, to spare padding
PADDING = {"question": -1, "ids": -1, "features": 0}

Labelled = tuple[dict[str, np.ndarray], tuple[int, int]]


def train(method: Method, material: Material) -> bytes | None:
    torch.manual_seed(0)
    model = method.build(word_vectors(material.models["encoder"], WORD_WIDTH)).train()
    batches = _batches(material.reading, pretrained(load_tokenizer, material.models["encoder"]))

    def loss(batch: Sequence[Labelled]) -> Tensor:
        inputs, answers = zip(*batch, strict=True)
        starts, ends = model(**padded(inputs, PADDING))
        return span_loss(starts, ends, answers).mean()

    steps = int(material.recipe.effort * min(PASSES * len(material.reading) / QUESTIONS, MOST_STEPS)) + 1
    optimise(model, {model: RATE}, batches, loss, steps, material.progress, "Training the reader")
    return export_int8(model, [inputs for inputs, _ in next(batches)], transformer=False)


def _batches(examples: Sequence[ReadingExample], tokenizer: Tokenizer) -> Iterator[list[Labelled]]:
    def labelled(example: ReadingExample) -> Labelled:
        inputs, offsets = reader_inputs(tokenizer, example.questions[-1], example.text)
        first, last = token_span(offsets, example.span) or (-1, -1)
        return inputs, (first + 1, last + 1)

    chance = random.Random(0)
    while True:
        drawn = sorted(chance.choices(examples, k=QUESTIONS * SORTED_STEPS), key=lambda example: len(example.text))
        for step in chance.sample(range(SORTED_STEPS), SORTED_STEPS):
            yield list(map(labelled, drawn[step * QUESTIONS : (step + 1) * QUESTIONS]))
