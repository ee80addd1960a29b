"""Runs a dataset through the pipeline and keeps what each stage saw."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from fitting.datasets import Dataset
from fitting.memo import remembered
from qa_core import KnowledgeBase, Settings
from qa_core.cases import read_cases
from qa_core.dialogue.history import target_of
from qa_core.documents.quotes import QUOTE_CHARACTERS
from qa_core.evaluation import Case, Rehearsal, Result
from qa_core.faq.phrasings import Lesson
from qa_core.ranking.candidates import candidate
from qa_core.ranking.cascade import Budget
from qa_core.ranking.fit import Race, Recorder
from qa_core.ranking.hit import Hit
from qa_core.search.snapshot import Snapshot

QUESTIONS = 400  # what a dataset of weight 1 counts as
VOTED_WEIGHT = 0.35  # of a dataset's run after votes, beside its run without
MISTAKEN_EVERY, ASKED_AGAIN_EVERY = 15, 10


@contextmanager
def snapshot_of(dataset: Dataset, work: Path, weights: Path | None) -> Iterator[Snapshot]:
    settings = Settings(home=work / dataset.name, database_url=None, weights=weights, threads=1)
    with KnowledgeBase(settings) as knowledge:
        knowledge.import_paths(*dataset.files(work))
        snapshot = knowledge.live.current()
        with remembered(work / f"{dataset.name}.outputs"):
            yield snapshot


def run(cases: list[Case], snapshot: Snapshot, budget: Budget, weight: float) -> tuple[list[Result], list[Race]]:
    rehearsal, results, races = Rehearsal(snapshot), [], []
    each = weight * QUESTIONS / sum(case.sources is not None for case in cases)
    for case in cases:
        recorder = Recorder(snapshot)
        results.append(rehearsal.answer(case, budget, recorder))
        if case.sources is not None:
            races += recorder.races(partial(_is_right, case, snapshot), each)
    return results, races


def run_after_votes(dataset: Dataset, snapshot: Snapshot, budget: Budget) -> tuple[list[Result], list[Race]]:
    """People vote down the candidates before the right one, and that one up; now and then, by mistake."""
    assert dataset.traffic
    traffic, cases = read_cases(dataset.traffic)[:1000], dataset.cases()[:600]
    if dataset.traffic == dataset.queries:
        groups = list(dict.fromkeys(case.thread or case.question for case in cases))
        voted = set(groups[::2])
        traffic = [case for case in cases if (case.thread or case.question) in voted]
        cases = [
            case for case in cases if (case.thread or case.question) not in voted - set(groups[::ASKED_AGAIN_EVERY])
        ]
    rehearsal, lessons = Rehearsal(snapshot), []
    for number, case in enumerate(traffic, 1):
        reply = rehearsal.answer(case, budget).reply
        for shown in reply.candidates if reply.kind != "none" else ():
            liked = case.accepts(shown.source, shown.text) != (number % MISTAKEN_EVERY == 0)
            lessons.append(Lesson(target_of(shown), reply.resolved, f"voter {number % 30}", liked))
            if liked:
                break
    return run(cases, snapshot.taught(lessons), budget, dataset.weight * VOTED_WEIGHT)


def _is_right(case: Case, snapshot: Snapshot, hit: Hit) -> bool:
    """A passage that has not been read yet is right if the answer is anywhere in it."""
    if hit.target.kind == "passage" and not hit.extract:
        stored = snapshot.documents[hit.target.id]
        return stored.source in (case.sources or ()) and case.accepts(stored.source, stored.indexed.passage.text)
    shown = candidate(hit, case.question, snapshot)
    return case.accepts(shown.source, shown.text[:QUOTE_CHARACTERS])
