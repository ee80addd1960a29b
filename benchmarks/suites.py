"""Scores the installed command on the suites with `score.py`, and sets each figure beside its target.

    python -m benchmarks.suites SHARED WORK [SUITE...] [--run votes+train]

WORK is the folder that `python -m fitting.rebuild` used. A suite that the shipped weights were fitted on is scored
with the weights there, from a fit that left it out.
"""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from fitting.datasets import SUITES

THREADQA = str(Path(sys.executable).with_name("threadqa"))
RUN_OPTIONS = {"fresh": [], "votes": ["--votes", "2000"], "train": ["--train"], "flips": ["--flip-every", "10"]}


def score(shared: Path, suite: str, command: str, options: list[str], environment: dict[str, str]) -> dict[str, Any]:
    arguments = [
        sys.executable,
        str(shared / "score.py"),
        "--command",
        command,
        *options,
        str(shared / "suites" / suite),
    ]
    return json.loads(
        subprocess.run(arguments, env=os.environ | environment, stdout=subprocess.PIPE, check=True).stdout
    )


def main(
    shared: Path, work: Path, suites: Annotated[list[str] | None, typer.Argument()] = None, run: str = "fresh"
) -> None:
    with (shared / "targets.csv").open() as file:
        targets = [row for row in csv.DictReader(file) if row["run"] == run]
    options = [option for part in run.split("+") for option in RUN_OPTIONS[part]] + ["--dump", str(work / run)]
    for suite in suites or dict.fromkeys(row["suite"] for row in targets):
        held_out = {"THREADQA_WEIGHTS": str(work / f"{suite}.json")} if suite in SUITES else {}
        found = score(shared, suite, THREADQA, options, held_out)
        floors = {row["figure"]: float(row["floor"]) for row in targets if row["suite"] == suite}
        missed = {figure: floor for figure, floor in floors.items() if found.get(figure, 0) < floor}
        print(json.dumps({"run": run} | found | {"under_floor": missed}), flush=True)


if __name__ == "__main__":
    typer.run(main)
