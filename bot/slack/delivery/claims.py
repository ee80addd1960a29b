"""Taking jobs from the queue on a lease, and giving them back."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import Connection, Double, Text, bindparam, delete, exists, or_, select, tuple_, update
from sqlalchemy.orm import aliased

from bot.slack.delivery.jobs import LEASE_SECONDS, WAITING, Job, JobRow
from qa_core.store.database import Database

REMEMBER_SECONDS = 2 * 24 * 3600  # Slack retries for a day at most

_NOW = bindparam("now", type_=Double)
_other = aliased(JobRow)
_FIRST_IN_LANE = ~exists().where(
    _other.lane == JobRow.lane,
    or_(_other.worker.is_not(None), tuple_(_other.happened_at, _other.id) < tuple_(JobRow.happened_at, JobRow.id)),
)
_READY = (
    select(JobRow.__table__)
    .where(WAITING, JobRow.due_at <= _NOW, or_(JobRow.worker.is_not(None), _FIRST_IN_LANE))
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


class Claims:
    """One replica's."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._worker = uuid4().hex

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
            connection.execute(delete(JobRow).where(~WAITING, JobRow.queued_at < time.time() - REMEMBER_SECONDS))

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
            waiting = select(JobRow.id).where(WAITING, *alike, JobRow.due_at < due_at)
            paused = JobRow.id.in_(waiting.with_for_update(skip_locked=True))
            connection.execute(update(JobRow).where(paused).values(due_at=due_at))
