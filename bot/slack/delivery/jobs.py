"""Work that Slack has been told we have."""

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import JSON, Double, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from qa_core.store.base import Base

LEASE_SECONDS = 30  # a job whose worker has been silent this long goes to another
CALL_SECONDS = 10  # the longest wait for Slack


class RetryLater(Exception):
    """Nothing was done, and nothing can be yet."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"asked to wait {seconds:.0f} s")
        self.seconds = seconds


class Unavailable(Exception):
    """Slack failed or did not answer. It may have done what was asked all the same."""


@dataclass
class Job:
    kind: str
    key: str  # a second job with the same key is dropped
    lane: str  # jobs of one lane run one at a time, in the order of `happened_at`
    user: str | None
    channel: str | None
    payload: dict[str, Any]
    happened_at: float | None = None  # by default, when it is queued
    urgent: bool = False  # someone is watching a spinner: it goes ahead of the rest

    # Set once a worker has it.
    id: int = field(default=0, kw_only=True)
    queued_at: float = field(default=0, kw_only=True)
    attempts: int = field(default=0, kw_only=True)
    strikes: int = field(default=0, kw_only=True)
    in_doubt: bool = field(default=False, kw_only=True)
    leased_until: float = field(default=0, kw_only=True)


_HELD = text("worker IS NOT NULL")


class JobRow(Base):
    """A finished job keeps only its key, to recognise Slack's retries. Times are seconds since the epoch."""

    __tablename__ = "slack_jobs"
    __table_args__ = (
        Index(None, "user", "place"),
        Index(None, "lane", "happened_at"),
        Index("uq_slack_jobs_held_lane", "lane", unique=True, sqlite_where=_HELD, postgresql_where=_HELD),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]
    lane: Mapped[str | None]
    user: Mapped[str | None]
    channel: Mapped[str | None]
    payload: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    happened_at: Mapped[float] = mapped_column(Double)
    queued_at: Mapped[float] = mapped_column(Double)
    place: Mapped[float | None] = mapped_column(Double, index=True)  # in the queue; None once finished
    due_at: Mapped[float] = mapped_column(Double)  # the next try, or the end of a worker's lease
    worker: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=0)  # failed tries, for backing off
    strikes: Mapped[int] = mapped_column(default=0)  # crashes and errors that may be the job's own fault
    in_doubt: Mapped[bool] = mapped_column(default=False)  # an earlier try may have posted


WAITING = JobRow.place.is_not(None)
