"""Upkeep that a running server does by itself."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from bot.operations.metrics import JOB_RUNS
from bot.operations.settings import OperationSettings
from qa_core import KnowledgeBase, ThreadQAError
from qa_core.store.privacy import expire_conversations
from qa_core.store.pruning import prune_vectors

log = logging.getLogger(__name__)

# Soon enough for hosts that restart daily, late enough not to slow the start.
FIRST_RUN_SECONDS = 60


@dataclass(frozen=True)
class Job:
    name: str
    minutes: float
    work: Callable[[KnowledgeBase], object]


def start_background_jobs(kb: KnowledgeBase, jobs: list[Job] | None = None) -> threading.Event:
    """Each job has a thread, so that a long training delays no other. Set the returned event to stop them."""
    stop = threading.Event()

    def repeat(job: Job) -> None:
        pause = min(FIRST_RUN_SECONDS, job.minutes * 60)
        while not stop.wait(pause):
            run_job(kb, job)
            pause = job.minutes * 60

    for job in jobs or scheduled_jobs(OperationSettings()):
        threading.Thread(target=repeat, args=(job,), name=job.name, daemon=True).start()
    return stop


def scheduled_jobs(settings: OperationSettings) -> list[Job]:
    retention = timedelta(days=settings.retention_days)
    jobs = [
        Job("expire", 60, lambda kb: expire_conversations(kb.database, retention)),
        Job("retrain", 15, _retrain),
        Job("prune", 24 * 60, lambda kb: prune_vectors(kb.database)),
    ]
    if settings.reimport_minutes:
        jobs.append(Job("reimport", settings.reimport_minutes, _reimport))
    return jobs


def run_job(kb: KnowledgeBase, job: Job) -> None:
    """Skipped while another replica runs it."""
    try:
        with kb.database.lock(f"job-{job.name}", wait=False) as ours:
            if ours:
                job.work(kb)
                JOB_RUNS.labels(job.name, "done").inc()
    except Exception as error:
        JOB_RUNS.labels(job.name, "failed").inc()
        advice = error if isinstance(error, ThreadQAError) else ""
        log.exception("The %s job failed, and runs again in %g minutes. %s", job.name, job.minutes, advice)


def _retrain(kb: KnowledgeBase) -> None:
    from qa_core.learning.auto import retrain_if_due

    retrain_if_due(kb)


def _reimport(kb: KnowledgeBase) -> None:
    from qa_core.ingest.sources import reimport_all

    summary = reimport_all(kb)
    log.log(logging.INFO if summary.changes else logging.DEBUG, "Imported the sources again: %s", summary)
    for skip in summary.skips:
        log.log(logging.WARNING if skip.failed else logging.DEBUG, "Skipped %s", skip)
