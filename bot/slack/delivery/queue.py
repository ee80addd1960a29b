"""The inbox: jobs in the database, shared by every replica."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import Connection, Double, Text, bindparam, delete, exists, func, or_, select, tuple_, update
from sqlalchemy.orm import aliased

from bot.slack.delivery.jobs import LEASE_SECONDS, Job, JobRow
from qa_core.store.database import Database

REMEMBER_SECONDS = 2 * 24 * 3600  # Slack retries for a day at most
_TURN_SECONDS = 1  # how far behind a person's last waiting job their next one is placed

_NOW = bindparam("now", type_=Double)
_WAITING = JobRow.place.is_not(None)
_other = aliased(JobRow)
_NEXT_PLACE = (
    select(func.coalesce(func.max(_other.place) + _TURN_SECONDS, bindparam("earliest", type_=Double)))
    .where(_other.user == bindparam("owner", type_=Text), _other.place > _NOW - _TURN_SECONDS)
    .scalar_subquery()
)
_FIRST_IN_LANE = ~exists().where(
    _other.lane == JobRow.lane,
    or_(_other.worker.is_not(None), tuple_(_other.happened_at, _other.id) < tuple_(JobRow.happened_at, JobRow.id)),
)
_READY = (
    select(JobRow.__table__)
    .where(_WAITING, JobRow.due_at <= _NOW, or_(JobRow.worker.is_not(None), _FIRST_IN_LANE))
    .order_by(JobRow.place)
    .limit(bindparam("count"))
    .with_for_update(skip_locked=True)
)
_CHOSEN = JobRow.id.in_(bindparam("ids", expanding=True))
_MINE = JobRow.worker == bindparam("me", type_=Text)
_LEASE = update(JobRow).where(_CHOSEN).values(worker=bindparam("me"), due_at=bindparam("until"))
_FINISH = (
    update(JobRow)
    .where(_CHOSEN, _MINE)
    .values(worker=None, lane=None, user=None, channel=None, payload=None, place=None)
)


@dataclass(frozen=True)
class Outcome:
    job: Job
    retry_in: float | None = None  # None: it is finished
    pause_channel: bool = False


class JobQueue:
    def __init__(self, database: Database) -> None:
        self.handlers: dict[str, Callable[[Job], None]] = {}
        self.stirred = threading.Event()  # there may be something to claim or to settle
        self._database = database
        self._worker = uuid4().hex
        self._insert = database.insert(JobRow).values(place=_NEXT_PLACE).on_conflict_do_nothing().inline()
        self._local = threading.local()

    def put(self, job: Job) -> None:
        """Stored when this returns or, inside `batch`, when that ends."""
        with self.batch() as jobs:
            jobs.setdefault(job.key, job)

    @contextmanager
    def batch(self) -> Iterator[dict[str, Job]]:
        """One transaction for all that this thread puts meanwhile."""
        if (jobs := getattr(self._local, "jobs", None)) is not None:
            yield jobs
            return
        jobs = self._local.jobs = {}
        try:
            yield jobs
        finally:
            self._local.jobs = None
        if jobs:
            with self._database.write_connection() as connection:
                connection.execute(self._insert, [_columns(job) for job in jobs.values()])
            self.stirred.set()

    def is_busy(self, lane: str) -> bool:
        if any(job.lane == lane for job in (getattr(self._local, "jobs", None) or {}).values()):
            return True
        with self._database.read() as session:
            return bool(session.scalar(select(exists().where(JobRow.lane == lane))))

    def may_be_posting(self, before: Job) -> bool:
        """Whether an older job may have posted a message that it has not recorded yet."""
        underway = or_(JobRow.worker.is_not(None), JobRow.in_doubt)
        with self._database.read() as session:
            return bool(session.scalar(select(exists().where(_WAITING, underway, JobRow.id < before.id))))

    def depth(self) -> int:
        with self._database.read() as session:
            return session.scalar(select(func.count()).where(_WAITING)) or 0

    def exchange(self, outcomes: Sequence[Outcome], count: int) -> list[Job]:
        """Record what was done and claim up to `count` more, in one transaction."""
        with self._database.write_connection() as connection:
            if finished := [outcome.job.id for outcome in outcomes if outcome.retry_in is None]:
                connection.execute(_FINISH, {"ids": finished, "me": self._worker})
            for outcome in outcomes:
                if outcome.retry_in is not None:
                    self._release(connection, outcome.job, time.time() + outcome.retry_in, outcome.pause_channel)
            return self._claim(connection, count) if count else []

    def renew(self, jobs: Collection[Job]) -> None:
        until = time.time() + LEASE_SECONDS
        with self._database.write_connection() as connection:
            renewal = _LEASE.where(_MINE).returning(JobRow.id)
            kept = set(
                connection.scalars(renewal, {"ids": [job.id for job in jobs], "me": self._worker, "until": until})
            )
        for job in jobs:
            job.leased_until = until if job.id in kept else 0

    def purge(self) -> None:
        with self._database.write_connection() as connection:
            connection.execute(delete(JobRow).where(~_WAITING, JobRow.queued_at < time.time() - REMEMBER_SECONDS))

    def _claim(self, connection: Connection, count: int) -> list[Job]:
        until = (now := time.time()) + LEASE_SECONDS
        rows = connection.execute(_READY, {"now": now, "count": count}).all()
        if rows:
            connection.execute(_LEASE, {"ids": [row.id for row in rows], "me": self._worker, "until": until})
        if abandoned := [row.id for row in rows if row.worker]:
            connection.execute(update(JobRow).where(_CHOSEN).values(strikes=JobRow.strikes + 1), {"ids": abandoned})
        return [
            Job(
                *(row.kind, row.key, row.lane, row.user, row.channel, row.payload, row.happened_at),
                id=row.id,
                queued_at=row.queued_at,
                attempts=row.attempts,
                strikes=row.strikes + bool(row.worker),
                in_doubt=row.in_doubt or bool(row.worker),
                leased_until=until,
            )
            for row in rows
        ]

    def _release(self, connection: Connection, job: Job, due_at: float, pause_channel: bool) -> None:
        state = {"attempts": job.attempts, "strikes": job.strikes, "in_doubt": job.in_doubt}
        mine = update(JobRow).where(JobRow.id == job.id, JobRow.worker == self._worker)
        connection.execute(mine.values(worker=None, due_at=due_at, **state))
        if pause_channel and job.channel:
            # Otherwise each of the channel's jobs would be tried, in vain, ahead of other channels'.
            alike = (JobRow.channel == job.channel, JobRow.kind == job.kind, JobRow.worker.is_(None))
            waiting = select(JobRow.id).where(_WAITING, *alike, JobRow.due_at < due_at)
            paused = JobRow.id.in_(waiting.with_for_update(skip_locked=True))
            connection.execute(update(JobRow).where(paused).values(due_at=due_at))


def _columns(job: Job) -> dict[str, object]:
    now = time.time()
    return {
        "kind": job.kind,
        "key": job.key,
        "lane": job.lane,
        "user": job.user,
        "owner": None if job.urgent else job.user,
        "earliest": now - REMEMBER_SECONDS if job.urgent else now,
        "channel": job.channel,
        "payload": job.payload,
        "happened_at": job.happened_at or now,
        "queued_at": now,
        "due_at": 0,
        "now": now,
    }
