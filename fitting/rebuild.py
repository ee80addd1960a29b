"""Rebuilds everything in qa_core/data: `python -m fitting.rebuild SHARED WORK`.

WORK keeps the embedded datasets and the models' outputs between runs. It also receives, for each family of datasets,
the weights of a fit that left it out, which the benchmarks use. See fitting/data/README.md for the data and licences.
"""

import json
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from fitting.background import write_background
from fitting.datasets import Dataset, datasets
from fitting.dialogue import fit_dialogue
from fitting.memo import remembered
from fitting.races import run, run_after_votes, snapshot_of
from fitting.ranking import Graded, fit_lines, fit_ranking
from qa_core import Settings
from qa_core.evaluation import figures
from qa_core.pipeline import BUDGET
from qa_core.ranking.fit import Race
from qa_core.ranking.weights import DATA, Weights, load_weights
from qa_core.runtime.models import Models
from qa_core.runtime.session import usable_threads

Item = TypeVar("Item")

SHIPPED = DATA / "weights.json"


def races_of(work: Path, dataset: Dataset) -> list[Race]:
    """Which candidates reach each stage depends on the weights in use, so a fit starts from the last one."""
    with snapshot_of(dataset, work, SHIPPED) as snapshot:
        races = run(dataset.cases(), snapshot, BUDGET, dataset.weight)[1]
        return races + (run_after_votes(dataset, snapshot, BUDGET)[1] if dataset.traffic else [])


def graded_without(work: Path, dataset: Dataset) -> Graded:
    with snapshot_of(dataset, work, work / f"{dataset.family}.json") as snapshot:
        results = run(dataset.cases(), snapshot, BUDGET, dataset.weight)[0]
    if not dataset.variant:
        print(f"{dataset.name}, left out: {figures(results)}", flush=True)
    scored = [result for result in results if result.case.sources is not None]
    return [(result.confidence, result.right(), dataset.weight / len(scored)) for result in scored]


def without(family: str | None, sets: list[Dataset], found: list[list[Item]]) -> list[Item]:
    return [item for dataset, items in zip(sets, found, strict=True) if dataset.family != family for item in items]


def save(weights: Weights, file: Path) -> None:
    file.write_text(json.dumps(weights, indent=1, sort_keys=True) + "\n")


def main(
    shared: Annotated[Path, typer.Argument(help="The folder with training/ and suites/.")],
    work: Annotated[Path, typer.Argument(help="A folder for intermediate results.")],
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    sets = datasets(shared)
    write_background(shared / "training", DATA / "background.tsv")
    with remembered(work / "dialogue.outputs"):
        threaded = [dataset for dataset in sets if dataset.name in ("handbook", "helpdesk")]
        base = load_weights() | {"dialogue": fit_dialogue(shared / "training", threaded, Models(Settings()).encoder)}
    save(base, SHIPPED)

    families = list(dict.fromkeys(dataset.family for dataset in sets))
    with get_context("spawn").Pool(usable_threads()) as pool:
        races = pool.map(partial(races_of, work), sets, 1)
        others = [without(family, sets, races) for family in [None, *families]]
        shipped, *fits = pool.map(partial(fit_ranking, base=base), others, 1)
        for family, weights in zip(families, fits, strict=True):
            save(weights, work / f"{family}.json")
        graded = pool.map(partial(graded_without, work), sets, 1)

    for family, weights in zip(families, fits, strict=True):
        save(weights | {"lines": fit_lines(without(family, sets, graded))}, work / f"{family}.json")
    save(shipped | {"lines": fit_lines(without(None, sets, graded))}, SHIPPED)


if __name__ == "__main__":
    typer.run(main)
