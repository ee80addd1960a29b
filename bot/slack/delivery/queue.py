"""The inbox: jobs in the database, shared by every replica."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from sqlalchemy import Double, Text, bindparam, exists, func, or_, select
from sqlalchemy.orm import aliased

from bot.slack.delivery.jobs import WAITING, Job, JobRow, RetryLater
from qa_core.store.database import Database

Record = TypeVar("Record")

_TURN_SECONDS = 1  # how far behind a person's last waiting job their next one is placed
_URGENT_SECONDS = 24 * 3600  # how far ahead an urgent job is placed

_NOW = bindparam("now", type_=Double)
_other = aliased(JobRow)
_NEXT_PLACE = (
    select(func.coalesce(func.max(_other.place) + _TURN_SECONDS, bindparam("earliest", type_=Double)))
    .where(_other.user == bindparam("owner", type_=Text), _other.place > _NOW - _TURN_SECONDS)
    .scalar_subquery()
)


class JobQueue:
    def __init__(self, database: Database) -> None:
        self.handlers: dict[str, Callable[[Job], None]] = {}
        self.stirred = threading.Event()  # there may be something to claim or to settle
        self._database = database
        self._insert = database.insert(JobRow).values(place=_NEXT_PLACE).on_conflict_do_nothing().inline()
        self._intake = threading.Condition()
        self._batches: dict[int, dict[str, Job]] = {}  # by the thread that is filling it

    def put(self, job: Job) -> None:
        """Stored when this returns or, inside `batch`, when that ends."""
        with self.batch() as jobs:
            jobs.setdefault(job.key, job)

    @contextmanager
    def batch(self) -> Iterator[dict[str, Job]]:
        """One transaction for all that this thread puts meanwhile."""
        if (jobs := self._batches.get(threading.get_ident())) is not None:
            yield jobs
            return
        with self._intake:
            jobs = self._batches[threading.get_ident()] = {}
        try:
            yield jobs
            if jobs:
                self._store(jobs)
        finally:
            with self._intake:
                del self._batches[threading.get_ident()]
                self._intake.notify_all()

    def wait_for_lull(self, seconds: float) -> None:
        """Until nothing is being put."""
        with self._intake:
            self._intake.wait_for(lambda: not self._batches, seconds)

    def is_busy(self, lane: str) -> bool:
        if any(job.lane == lane for job in self._batches.get(threading.get_ident(), {}).values()):
            return True
        with self._database.read() as session:
            return bool(session.scalar(select(exists().where(JobRow.lane == lane))))

    def once_recorded(self, find: Callable[[], Record | None], job: Job) -> Record | None:
        """The record of a posted message. The job is put off while an older one may yet write it."""
        if record := find():
            return record
        underway = or_(JobRow.worker.is_not(None), JobRow.in_doubt)
        with self._database.read() as session:
            if session.scalar(select(exists().where(WAITING, underway, JobRow.queued_at < job.queued_at))):
                raise RetryLater(1)
        return find()  # the older job may have finished between the two looks

    def depth(self) -> int:
        with self._database.read() as session:
            return session.scalar(select(func.count()).where(WAITING)) or 0

    def _store(self, jobs: dict[str, Job]) -> None:
        with self._database.write_connection() as connection:
            # In one order everywhere, or two replicas that each got one of two twins could deadlock.
            connection.execute(self._insert, [_columns(jobs[key]) for key in sorted(jobs)])
        self.stirred.set()


def _columns(job: Job) -> dict[str, object]:
    now = time.time()
    return {
        "kind": job.kind,
        "key": job.key,
        "lane": job.lane,
        "user": job.user,
        "owner": None if job.urgent else job.user,
        "earliest": now - _URGENT_SECONDS if job.urgent else now,
        "channel": job.channel,
        "payload": job.payload,
        "happened_at": job.happened_at or now,
        "queued_at": now,
        "due_at": 0,
        "now": now,
    }
