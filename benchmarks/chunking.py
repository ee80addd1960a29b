"""The Recurrent Chunking Mechanism against fixed strides, with one reader under both, at length 192.

    python -m benchmarks.chunking FILE... [--keep WORK/SUITE]

A fifth of the files' texts are held out. `--keep` saves the trained readers for `benchmarks.methods`.
"""

import json
import pickle
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import typer

from qa_core import Settings
from qa_core.learning.trainer import set_up
from qa_core.methods.catalogue import METHODS
from qa_core.methods.rcm.chunks import CHUNKS, Chunks
from qa_core.methods.rcm.serving import RecurrentReader, Visit, likeliest
from qa_core.methods.rcm.training import Tutor
from qa_core.methods.reading_data import ReadingExample, hold_out, read_examples, token_span
from qa_core.progress import silent
from qa_core.runtime.cache import exported_models
from qa_core.runtime.models import Trained
from qa_core.runtime.session import usable_threads

LONG = 400  # tokens

Read = Callable[[Chunks], Sequence[Visit]]


def main(files: list[Path], keep: str | None = None, effort: float = 1.0, every: int = 1) -> None:
    settings = Settings()
    threads, names = settings.threads or usable_threads(), settings.model_names()
    set_up(threads)
    training, test = hold_out(read_examples(files))
    began = time.perf_counter()
    tutor = Tutor(names["reader"], training, effort, silent, threads)
    shared_seconds = time.perf_counter() - began
    states_at = cache(lambda chunks, start: tutor.session.run(chunks.inputs(start))[0])
    weight, bias = (each.detach().numpy() for each in tutor.span.parameters())

    def fixed(stride: int, most: int | None, chunks: Chunks) -> list[Visit]:
        return [
            Visit.of(chunks, start, *np.moveaxis(states_at(chunks, start) @ weight.T + bias, -1, 0))
            for start in chunks.windows(stride)[:most]
        ]

    ways: dict[str, Read] = {
        f"stride {stride}, {most or 'all'} chunks": partial(fixed, stride, most)
        for stride in (64, 128)
        for most in (CHUNKS, None)
    }
    for name in ("rcm-gated", "rcm-lstm"):
        began = time.perf_counter()
        made = tutor.learn_chunking(METHODS[name])
        if keep:
            seconds = shared_seconds + time.perf_counter() - began
            Path(f"{keep}-{name}.pickle").write_bytes(pickle.dumps((Trained().using(name, made), seconds)))
        reader = RecurrentReader(exported_models(names, settings.cache, silent)["reader"], threads, made)
        ways[name] = reader.visits

    marks: dict[str, list[list[float]]] = {name: [] for name in ways}
    lengths = []
    for example in test[::every]:
        chunks = Chunks(tutor.tokenizer, example.questions, example.text)
        lengths.append(len(chunks.offsets))
        for name, read in ways.items():
            marks[name].append(mark(example, chunks, read(chunks)))
        states_at.cache_clear()
    for label, chosen in (("all", np.array(lengths) > 0), (f"over {LONG} tokens", np.array(lengths) > LONG)):
        for name, rows in marks.items():
            means = np.array(rows)[chosen].mean(0).round(1).tolist()
            found = dict(zip(("f1", "chunks_holding", "any_holding", "chunks"), means, strict=True))
            print(json.dumps({"texts": label, "questions": int(chosen.sum()), "way": name} | found), flush=True)


def mark(example: ReadingExample, chunks: Chunks, visits: Sequence[Visit]) -> list[float]:
    """F1, the share of chunks that hold the whole answer, whether any does, and how many were read."""
    answer = token_span(chunks.offsets, example.span)
    holding = [bool(chunks.place(visit.start, answer)) for visit in visits]
    return [
        100 * example.f1(likeliest(visits).best_span()),
        100 * float(np.mean(holding)),
        100 * any(holding),
        len(holding),
    ]


if __name__ == "__main__":
    typer.run(main)
