"""As in the paper, the reader first learns on windows of a fixed stride, and then the chunking is learned over it."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from qa_core.errors import ThreadQAError
from qa_core.learning.trainer import device, freeze_below, optimise, pretrained, span_loss
from qa_core.methods.catalogue import Method
from qa_core.methods.layers import NEVER
from qa_core.methods.material import Material
from qa_core.methods.rcm.chunks import CHUNKS, STRIDES, Chunks
from qa_core.methods.rcm.heads import Step, losses
from qa_core.methods.rcm.serving import packed
from qa_core.methods.reading_data import ReadingExample, token_span
from qa_core.progress import Progress
from qa_core.runtime.export import load_reader, load_tokenizer
from qa_core.runtime.graphs import ReaderGraph
from qa_core.runtime.quantize import export_int8
from qa_core.runtime.session import Session

LAYERS = 6  # the top two alone learn next to nothing of dialogue
READER_RATE, SPAN_RATE, RECURRENCE_RATE, HEAD_RATE = 5e-5, 1e-4, 3e-4, 1e-3
WINDOW_STRIDE = 64
WITHOUT_ANSWER = 0.25  # of the windows are drawn from anywhere, so that "no answer" keeps its meaning
QUESTIONS = 4  # a step
MOST_WINDOWS, MOST_DIALOGUES, PASSES = 700, 300, 4
REMEMBERED_CHUNKS = 3_000  # under a gigabyte


def train(method: Method, material: Material) -> bytes:
    if "reader" not in material.models:
        raise ThreadQAError("RCM is built on a span reader, and this language has none. Set THREADQA_READER to one.")
    examples, effort = material.reading, material.recipe.effort
    tutor = Tutor(material.models["reader"], examples, effort, material.progress, material.pool.snapshot.models.threads)
    return tutor.learn_chunking(method)


class Tutor:
    """Making one trains the reader's top layers. They are then frozen, and run in their int8 form."""

    def __init__(
        self, name: str, examples: Sequence[ReadingExample], effort: float, progress: Progress, threads: int
    ) -> None:
        self.tokenizer, reader = pretrained(load_tokenizer, name), pretrained(load_reader, name)
        self._effort, self._progress, self._random = effort, progress, random.Random(0)
        self._learn_windows(reader, examples)
        self.span = reader.qa_outputs
        probes = [self._cut(example)[0].inputs(0) for example in examples[:3]]
        self.body = export_int8(ReaderGraph(reader.base_model, ["last_hidden_state"]), probes)
        self.session = Session(self.body, threads)
        answered = [example for example in examples if example.span]
        self._examples = self._random.sample(answered, min(int(effort * MOST_DIALOGUES) + 1, len(answered)))
        self._states = lru_cache(REMEMBERED_CHUNKS)(self._read)

    def learn_chunking(self, method: Method) -> bytes:
        torch.manual_seed(0)
        heads = method.build(self.span)

        def loss(examples: Sequence[ReadingExample]) -> Tensor:
            return torch.stack([sum(losses(self._episode(heads, example))) for example in examples]).mean()

        rates = {heads.span: SPAN_RATE, heads.recurrence: RECURRENCE_RATE, heads.scorer: HEAD_RATE}
        steps = PASSES * len(self._examples) // QUESTIONS + 1
        batches = self._batches(self._examples)
        optimise(heads, rates | {heads.policy: HEAD_RATE}, batches, loss, steps, self._progress, "Training RCM")
        states = [self._states(example, 0).astype(np.float32) for example in self._examples[:3]]
        probes = [{"states": each, "memory": np.zeros_like(each[:, :2])} for each in states]
        return packed(self.body, export_int8(heads, probes, transformer=False))

    def _learn_windows(self, reader: Any, examples: Sequence[ReadingExample]) -> None:
        freeze_below(reader.base_model, LAYERS)
        graph = ReaderGraph(reader).eval()

        def window_loss(example: ReadingExample) -> Tensor:
            chunks, answer = self._cut(example)
            windows = chunks.windows(WINDOW_STRIDE)
            holding = [start for start in windows if chunks.place(start, answer)]
            start = self._random.choice(holding if holding and self._random.random() > WITHOUT_ANSWER else windows)
            starts, ends = graph(*(torch.from_numpy(each).to(device()) for each in chunks.inputs(start).values()))
            return span_loss(starts, ends, [chunks.place(start, answer) or (0, 0)])

        def loss(batch: Sequence[ReadingExample]) -> Tensor:
            return torch.cat(list(map(window_loss, batch))).mean()

        steps = int(self._effort * min(MOST_WINDOWS, PASSES * len(examples)) / QUESTIONS) + 1
        batches = self._batches(examples)
        optimise(graph, {graph: READER_RATE}, batches, loss, steps, self._progress, "Training the reader")

    def _episode(self, heads: nn.Module, example: ReadingExample) -> list[Step]:
        (chunks, answer), steps, read = self._cut(example), [], [0]
        memory = torch.zeros(1, 2, self.span.in_features, device=device())
        for _ in range(CHUNKS):
            states = torch.from_numpy(self._states(example, read[-1])).to(device(), torch.float32)
            starts, ends, holds, policy, memory = heads(states, memory)
            place, allowed = chunks.place(read[-1], answer), chunks.open_strides(read)
            strides = torch.distributions.Categorical(logits=policy[0] + NEVER * (1 - policy.new_tensor(allowed)))
            stride = strides.sample()
            missed = span_loss(starts, ends, [place])[0] if place else holds.new_zeros(())
            steps.append(Step(bool(place), missed, holds[0], strides.log_prob(stride)))
            if not any(allowed):
                break
            read.append(chunks.moved(read[-1], STRIDES[stride]))
        return steps

    def _cut(self, example: ReadingExample) -> tuple[Chunks, tuple[int, int] | None]:
        chunks = Chunks(self.tokenizer, example.questions, example.text)
        return chunks, token_span(chunks.offsets, example.span)

    def _read(self, example: ReadingExample, start: int) -> np.ndarray:
        return self.session.run(self._cut(example)[0].inputs(start))[0].astype(np.float16)

    def _batches(self, examples: Sequence[ReadingExample]) -> Iterator[list[ReadingExample]]:
        while True:
            drawn = self._random.sample(examples, len(examples))
            yield from (drawn[at : at + QUESTIONS] for at in range(0, len(drawn), QUESTIONS))
