"""Speed and memory beside the peer, in one run, with `score.py`'s own timing code.

    python -m benchmarks.speed SHARED PEER_PYTHON [SUITE...]

Run both once beforehand, so that their models are downloaded.
"""

import json
import os
import runpy
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from benchmarks.suites import THREADQA
from fitting.datasets import from_folder, json_lines

SUITES = ["docs-squad", "docs-handbook", "faq-banking"]
PEER_VARIANTS = ("PEER_LIGHT", "PEER_BF16")  # these change how it answers from documents, not how it imports


def answering(
    score: dict[str, Any], command: list[str], environment: dict[str, str], queries: list[Any]
) -> dict[str, float]:
    began = time.perf_counter()
    stream = score["Stream"](command, environment)
    start = time.perf_counter() - began
    times = sorted(stream.ask(query)["ms"] for query in queries)
    figures = {"start_s": start, "p50_ms": statistics.median(times), "p95_ms": times[int(0.95 * (len(times) - 1))]}
    return {name: round(value, 1) for name, value in figures.items()} | {"peak_mb": stream.close(), "n": len(times)}


def main(
    shared: Path,
    peer_python: str,
    suites: Annotated[list[str] | None, typer.Argument()] = None,
    limit: int = 100,
    variant_limit: int = 10,
) -> None:
    score = runpy.run_path(str(shared / "score.py"))
    for name in suites or SUITES:
        suite = from_folder(shared / "suites" / name)
        queries = json_lines(suite.queries)[:limit]
        for system, command in (("threadqa", [THREADQA]), ("peer", [peer_python, str(shared / "peer.py")])):
            with TemporaryDirectory() as home:
                environment = os.environ | {"THREADQA_HOME": home, "DATABASE_URL": ""}
                seconds = score["timed"]([*command, "import", *map(str, suite.inputs)], environment)
                found = answering(score, command, environment, queries)
                print(json.dumps({"suite": name, "system": system, "import_s": seconds} | found), flush=True)
                for variant in PEER_VARIANTS if system == "peer" and name.startswith("docs") else ():
                    found = answering(score, command, environment | {variant: "1"}, queries[:variant_limit])
                    print(json.dumps({"suite": name, "system": variant} | found), flush=True)


if __name__ == "__main__":
    typer.run(main)
