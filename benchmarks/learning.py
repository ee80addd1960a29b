"""What votes and training gain on a suite: `python -m benchmarks.learning curve|recipes|latency SUITE`.

SUITE is a folder with faq.jsonl or docs.jsonl, traffic.jsonl to vote on, and queries.jsonl to score on.
"""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, get_args

import typer

from qa_core import KnowledgeBase, Settings
from qa_core.cases import read_cases
from qa_core.evaluation import Case, Rehearsal, figures
from qa_core.learning.examples import gather_examples, teachable
from qa_core.learning.pool import Pool
from qa_core.learning.recipe import LossName, Negatives, Recipe
from qa_core.learning.rollback import SHIPPED, use_version
from qa_core.learning.training import train
from qa_core.progress import silent
from qa_core.ranking.cascade import Budget
from qa_core.runtime.models import Models, Trained
from qa_core.search.snapshot import Snapshot

VOTERS = 40

app = typer.Typer(add_completion=False)
Every = Annotated[int, typer.Option(help="Score only every Nth query.")]


@app.command()
def curve(suite: Path, turns: list[int], train_at: list[int] | None = None, every: Every = 1) -> None:
    """The figures after so many voted turns, at once and, at `train_at`, after training."""
    traffic, queries = read_cases(suite / "traffic.jsonl"), read_cases(suite / "queries.jsonl")[::every]
    with TemporaryDirectory() as home, imported(suite, Path(home)) as kb:
        for done, wanted in zip([0, *turns], turns, strict=False):
            vote(kb, traffic[done:wanted])
            report(kb.live.refresh(), queries, turns=wanted, trained=False)
            if wanted in (train_at or ()) and (outcome := train(kb)).version:
                gate = outcome.version.figures
                report(kb.live.refresh(), queries, turns=wanted, trained=outcome.version.verdict, gate=gate)
                use_version(kb, SHIPPED)


@app.command()
def recipes(suite: Path, work: Path, effort: float = 1.0, every: Every = 1) -> None:
    """The encoder alone under each kind of negative and loss: retrieval only, with the shipped weights."""
    from qa_core.learning.trainer import set_up
    from qa_core.learning.tune_encoder import tune_encoder

    queries, retrieval = read_cases(suite / "queries.jsonl")[::every], Budget(reranked=0)
    with voted(suite, work) as kb:
        shipped = kb.live.refresh()
        set_up(shipped.models.threads)
        report(shipped, queries, retrieval, negatives=None)
        examples = teachable(gather_examples(shipped))
        for loss, negatives in product(get_args(LossName), get_args(Negatives)):
            name, recipe = kb.settings.model_names()["encoder"], Recipe(negatives, loss, effort)
            encoder = tune_encoder(Pool(examples, shipped), name, recipe, silent)
            tuned = Snapshot.load(kb.database, Models(kb.settings, Trained(encoder))).taught(shipped.learned.lessons)
            report(tuned, queries, retrieval, negatives=negatives, loss=loss)


@app.command()
def latency(suite: Path, homes: list[Path], count: int = 300) -> None:
    """The median time to answer from each data folder, such as before and after votes, in turns."""
    queries = read_cases(suite / "queries.jsonl")
    with ExitStack() as stack:
        bases = [stack.enter_context(KnowledgeBase(Settings(home=home, database_url=None))) for home in homes]
        times: list[list[float]] = [[] for _ in homes]
        for kb in bases:
            kb.warm_up()
        for case in queries[:: len(queries) // count + 1]:
            for kb, taken in zip(bases, times, strict=True):
                kb.live.models().encoder.question.cache_clear()
                began = time.perf_counter()
                kb.ask(case.question)
                taken.append(1000 * (time.perf_counter() - began))
    print(json.dumps({home.name: round(median(taken), 1) for home, taken in zip(homes, times, strict=True)}))


@contextmanager
def imported(suite: Path, home: Path) -> Iterator[KnowledgeBase]:
    with KnowledgeBase(Settings(home=home, database_url=None)) as kb:
        kb.import_paths(*(path for name in ("faq.jsonl", "docs.jsonl") if (path := suite / name).exists()))
        yield kb


@contextmanager
def voted(suite: Path, work: Path) -> Iterator[KnowledgeBase]:
    """With votes on all of the suite's traffic. The database stays in `work` for the next run."""
    with imported(suite, work / suite.name) as kb:
        if (traffic := suite / "traffic.jsonl").exists() and not kb.live.current().learned.lessons:
            vote(kb, read_cases(traffic))
        yield kb


def vote(kb: KnowledgeBase, traffic: Sequence[Case]) -> None:
    """Down on each candidate shown before the right one, and up on that."""
    for number, case in enumerate(traffic):
        reply = kb.ask(case.question)
        for rank, shown in enumerate(reply.candidates if reply.kind != "none" else ()):
            liked = case.accepts(shown.source, shown.text)
            kb.vote(reply.answer_id, f"voter {number % VOTERS}", "up" if liked else "down", rank=rank)
            if liked:
                break


def report(snapshot: Snapshot, queries: Sequence[Case], budget: Budget | None = None, **labels: object) -> None:
    rehearsal = Rehearsal(snapshot)
    print(json.dumps(figures([rehearsal.answer(case, budget or Budget()) for case in queries]) | labels), flush=True)


if __name__ == "__main__":
    app()
