"""The inbox: jobs in the database, shared by every replica."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from sqlalchemy import Double, Text, bindparam, exists, func, or_, select
from sqlalchemy.orm import aliased

from bot.slack.delivery.jobs import WAITING, Job, JobRow
from qa_core.store.database import Database

_TURN_SECONDS = 1  # how far behind a person's last waiting job their next one is placed
_URGENT_SECONDS = 24 * 3600  # how far ahead an urgent job is placed
_CROWD, _CROWDED_SECONDS = 4, 0.1  # requests at once, and how long they count as a burst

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
        self._crowded_until = 0.0
        self._unstored: deque[tuple[dict[str, Job], Future[None]]] = deque()
        self._storing = threading.Lock()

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
            if len(self._batches) > _CROWD:
                self._crowded_until = time.monotonic() + _CROWDED_SECONDS
        try:
            yield jobs
            if jobs:
                self._store(jobs)
        finally:
            with self._intake:
                del self._batches[threading.get_ident()]
                self._intake.notify_all()

    def wait_for_lull(self, seconds: float) -> None:
        """Until nothing is being put. Over HTTP even a burst has gaps, so a crowd is waited out."""
        deadline = time.monotonic() + seconds
        while (pause := min(self._crowded_until, deadline) - time.monotonic()) > 0:
            time.sleep(pause)
        with self._intake:
            self._intake.wait_for(lambda: not self._batches, deadline - time.monotonic())

    def is_busy(self, lane: str) -> bool:
        if any(job.lane == lane for job in self._batches.get(threading.get_ident(), {}).values()):
            return True
        with self._database.read() as session:
            return bool(session.scalar(select(exists().where(JobRow.lane == lane))))

    def may_be_posting(self, before: Job) -> bool:
        """Whether an older job may have posted a message that it has not recorded yet."""
        underway = or_(JobRow.worker.is_not(None), JobRow.in_doubt)
        with self._database.read() as session:
            return bool(session.scalar(select(exists().where(WAITING, underway, JobRow.queued_at < before.queued_at))))

    def depth(self) -> int:
        with self._database.read() as session:
            return session.scalar(select(func.count()).where(WAITING)) or 0

    def _store(self, jobs: dict[str, Job]) -> None:
        """Whichever thread comes first writes for all that wait behind it."""
        stored: Future[None] = Future()
        self._unstored.append((jobs, stored))
        with self._storing:
            if not stored.done():
                group = [self._unstored.popleft() for _ in range(len(self._unstored))]
                together = {key: job for batch, _ in group for key, job in batch.items()}
                try:
                    with self._database.write_connection() as connection:
                        # In one order everywhere, or two replicas that each got one of two twins could deadlock.
                        connection.execute(self._insert, [_columns(together[key]) for key in sorted(together)])
                except Exception as error:
                    for _, waiter in group:
                        waiter.set_exception(error)
                else:
                    for _, waiter in group:
                        waiter.set_result(None)
        stored.result()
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
