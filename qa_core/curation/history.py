"""What each change to an entry replaced, so that it can be undone."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from qa_core.store.base import Base, now
from qa_core.store.knowledge import NEVER_REUSE_IDS

Action = Literal["added", "edited", "deleted", "reviewed"]


class RevisionRow(Base):
    __tablename__ = "revisions"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    entry_id: Mapped[int] = mapped_column(ForeignKey("entries.id", ondelete="CASCADE"), index=True)
    action: Mapped[Action] = mapped_column(Text)
    editor: Mapped[str]
    before: Mapped[dict[str, Any]]  # only the fields that changed
    collection: Mapped[str]  # where the entry was before: whoever may not read that may not read `before`
    undone_by: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
