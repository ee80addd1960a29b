"""Which Slack message answers which question, and whether the bot is still welcome in its thread."""

from datetime import datetime

from sqlalchemy import ColumnElement, Double, Index, exists, select, update
from sqlalchemy.orm import Mapped, mapped_column

from qa_core.store.base import Base, now
from qa_core.store.database import Database


class ReplyRow(Base):
    """Holds no text."""

    __tablename__ = "slack_replies"
    __table_args__ = (Index(None, "channel", "ts"),)

    answer_id: Mapped[str] = mapped_column(primary_key=True)  # the turn's, if the question got that far
    lane: Mapped[str] = mapped_column(index=True)  # where it was asked
    user: Mapped[str | None]  # who asked
    version: Mapped[float] = mapped_column(Double)  # when the question was last written
    channel: Mapped[str]  # where the reply is
    thread_ts: Mapped[str | None]
    ts: Mapped[str | None]
    is_ephemeral: Mapped[bool]  # only its asker sees it, and it has no `ts`
    repeats_question: Mapped[bool]  # because the question is not above it
    shown: Mapped[int | None]  # the candidate that a reaction votes on
    listening: Mapped[bool]
    handed_over: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=now)


_GIVEN = [column.name for column in ReplyRow.__table__.columns if column.default is None]


class Replies:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._insert = database.insert(ReplyRow).on_conflict_do_nothing()

    def to(self, answer_id: str) -> ReplyRow | None:
        return self._database.get(ReplyRow, answer_id)

    def at(self, channel: str, ts: str) -> ReplyRow | None:
        return self._newest(ReplyRow.channel == channel, ReplyRow.ts == ts)

    def latest_in(self, channel: str) -> ReplyRow | None:
        return self._newest(ReplyRow.channel == channel, ReplyRow.ts.is_not(None), ReplyRow.thread_ts.is_(None))

    def listens_to(self, lane: str) -> set[str | None]:
        """The people whose next message in this thread needs no mention."""
        with self._database.read() as session:
            return set(session.scalars(select(ReplyRow.user).where(ReplyRow.lane == lane, ReplyRow.listening)))

    def is_handed_over(self, lane: str) -> bool:
        with self._database.read() as session:
            return bool(session.scalar(select(exists().where(ReplyRow.lane == lane, ReplyRow.handed_over))))

    def add(self, row: ReplyRow) -> None:
        with self._database.write_connection() as connection:
            connection.execute(self._insert, {name: getattr(row, name) for name in _GIVEN})

    def save(self, row: ReplyRow) -> None:
        with self._database.write() as session:
            session.merge(row)

    def remove(self, row: ReplyRow) -> None:
        with self._database.write() as session:
            session.delete(session.merge(row))

    def set_listening(self, lane: str, listening: bool) -> None:
        with self._database.write() as session:
            session.execute(update(ReplyRow).where(ReplyRow.lane == lane).values(listening=listening))

    def _newest(self, *conditions: ColumnElement[bool]) -> ReplyRow | None:
        with self._database.read() as session:
            return session.scalar(select(ReplyRow).where(*conditions).order_by(ReplyRow.ts.desc()).limit(1))
