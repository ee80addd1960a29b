"""The review queue: proposed entries, which answer nobody until an editor approves them."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Text, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from qa_core.store.base import Base, now
from qa_core.store.knowledge import NEVER_REUSE_IDS, EntryRow, ensure_collection

Status = Literal["pending", "approved", "rejected"]


class DraftRow(Base):
    """Once decided it keeps no text and no author, only the origin, so that it is not proposed again."""

    __tablename__ = "drafts"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    origin: Mapped[str] = mapped_column(unique=True)
    status: Mapped[Status] = mapped_column(Text, default="pending", index=True)
    question: Mapped[str]
    answer: Mapped[str]
    collection: Mapped[str] = mapped_column(ForeignKey("collections.name"))
    author: Mapped[str | None]
    # Set when the draft proposes only another phrasing of this entry.
    entry_id: Mapped[int | None] = mapped_column(ForeignKey("entries.id", ondelete="CASCADE"))
    entry: Mapped[EntryRow | None] = relationship(lazy="selectin")
    created_at: Mapped[datetime] = mapped_column(default=now)


def add_draft(
    session: Session,
    *,
    question: str,
    answer: str,
    collection: str,
    author: str | None,
    origin: str,
    entry_id: int | None = None,
) -> bool:
    """False, with nothing changed, if a draft from `origin` was ever added."""
    if session.scalar(select(DraftRow.id).where(DraftRow.origin == origin)) is not None:
        return False
    ensure_collection(session, collection)
    session.add(
        DraftRow(
            origin=origin, question=question, answer=answer, collection=collection, author=author, entry_id=entry_id
        )
    )
    return True
