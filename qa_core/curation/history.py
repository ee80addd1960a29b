"""What each change to an entry replaced, so that it can be undone."""

from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from qa_core.store.base import Base, now
from qa_core.store.knowledge import NEVER_REUSE_IDS, EntryRow

Action = Literal["added", "edited", "deleted", "restored"]
State = dict[str, Any]

_COPIED = ("questions", "answer", "link", "collection", "always_person", "owner", "edited_by")


class RevisionRow(Base):
    __tablename__ = "revisions"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    entry_id: Mapped[int] = mapped_column(ForeignKey("entries.id", ondelete="CASCADE"), index=True)
    action: Mapped[Action] = mapped_column(Text)
    editor: Mapped[str]
    before: Mapped[dict[str, Any]]  # `state_of` the entry
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def old_answer(self) -> str:
        return "" if self.before["removed"] else self.before["answer"]


def state_of(row: EntryRow) -> State:
    """All that a person can change."""
    review_by = row.review_by and row.review_by.isoformat()
    return {name: getattr(row, name) for name in _COPIED} | {"review_by": review_by, "removed": bool(row.removed_at)}


def put_back(row: EntryRow, state: State) -> None:
    for name in _COPIED:
        setattr(row, name, state[name])
    row.review_by = state["review_by"] and date.fromisoformat(state["review_by"])
    row.removed_at = (row.removed_at or now()) if state["removed"] else None
    if row.edited_by is None:
        # The entry follows its file again, and the file may have changed meanwhile.
        row.imported_digest = None
