"""What each file of a source held when it was last imported, so that unchanged files need no parsing."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from qa_core.store.base import Base


class SourceFileRow(Base):
    __tablename__ = "source_files"

    source_id: Mapped[int] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str | None]  # none if it must be read again, as when part of it was skipped
    synonyms: Mapped[list[Any]]
