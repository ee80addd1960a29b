"""The published methods, trained as `threadqa compare` trains them, and scored on a suite's own questions.

    python -m benchmarks.methods SUITE WORK METHOD... [--reading FILE] [--every 3]

WORK keeps the suite's database with its votes, and each trained method, between runs.
"""

import json
import pickle
import time
from functools import partial
from pathlib import Path

import numpy as np
import typer

from benchmarks.learning import Every, voted
from qa_core.cases import read_cases
from qa_core.evaluation import Case, Rehearsal, figures
from qa_core.learning.recipe import Recipe
from qa_core.methods.catalogue import stage_of
from qa_core.methods.comparison import Comparison, score_alone
from qa_core.methods.reading_data import read_examples
from qa_core.runtime.models import Trained
from qa_core.search.query import Target
from qa_core.search.snapshot import Snapshot


def main(
    suite: Path, work: Path, methods: list[str], reading: list[Path] | None = None, every: Every = 1, limit: int = 10**6
) -> None:
    cases = read_cases(suite / "queries.jsonl")[::every][:limit]
    with voted(suite, work) as kb:
        comparison = Comparison(kb, Recipe(), read_examples(reading or ()))
        for name in methods:
            trained, seconds = remembered(work / f"{suite.name}-{name}.pickle", comparison, name)
            snapshot = comparison.trial.snapshot(comparison.trial.calibrated(trained, name))
            snapshot, stage = snapshot.taught(comparison.trial.lessons), stage_of(name)
            asked = [(case.question, partial(answers, case, snapshot)) for case in cases if case.sources]
            alone = comparison.read(snapshot) if stage == "reading" else score_alone(name, asked, snapshot)
            size = len(getattr(trained, stage or "", None) or b"") / 1e6
            found = {"method": name, "alone": alone[0], "alone_ms": alone[1], "mb": size, "training_s": seconds}
            print(json.dumps(found | in_pipeline(cases, snapshot)), flush=True)


def remembered(file: Path, comparison: Comparison, name: str) -> tuple[Trained, float]:
    if not file.exists():
        began = time.perf_counter()
        trained = comparison.train(name)
        file.write_bytes(pickle.dumps((trained, time.perf_counter() - began)))
    return pickle.loads(file.read_bytes())


def answers(case: Case, snapshot: Snapshot, target: Target) -> bool:
    if target.kind == "entry":
        entry = snapshot.faq.entries[target.id].entry
        return case.accepts(entry.page or entry.id, entry.answer)
    stored = snapshot.documents[target.id]
    return case.accepts(stored.source, stored.indexed.passage.text)


def in_pipeline(cases: list[Case], snapshot: Snapshot) -> dict[str, float | None]:
    snapshot.models.encoder.question.cache_clear()
    results = list(map(Rehearsal(snapshot).answer, cases))
    times = [sum(stage.milliseconds for stage in result.reply.explanation.stages) for result in results]
    cross_encoded = [
        stage.milliseconds for result in results for stage in result.reply.explanation.stages if stage.name == "rerank"
    ]
    return figures(results) | {"question_ms": float(np.median(times)), "rerank_ms": sum(cross_encoded) / len(cases)}


if __name__ == "__main__":
    typer.run(main)
