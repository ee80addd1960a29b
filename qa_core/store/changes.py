"""Counters that tell every process which of its search indexes are out of date."""

from typing import Literal

from sqlalchemy import select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from qa_core.store.base import Base
from qa_core.store.database import Database

Area = Literal["faq", "documents", "votes", "models"]


class ChangeRow(Base):
    __tablename__ = "changes"

    area: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]


_COUNTS = select(ChangeRow.area, ChangeRow.count)


def mark_changed(session: Session, *areas: Area) -> None:
    """Call in the transaction that makes the change. Collections touch "faq" and "documents"; synonyms, "faq"."""
    session.execute(update(ChangeRow).where(ChangeRow.area.in_(areas)).values(count=ChangeRow.count + 1))


def change_counts(database: Database) -> dict[str, int]:
    with database.engine.connect() as connection:
        return {area: count for area, count in connection.execute(_COUNTS).all()}  # noqa: C416 - rows are not pairs to mypy
