"""Collections, sources, FAQ entries, documents and passages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint, exists, select
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from qa_core.content import FaqEntry, Prompt
from qa_core.documents.passages import Passage
from qa_core.store.base import Base, now

# Indexes and stored turns refer to rows by id, so SQLite must not hand a deleted row's id out again.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class CollectionRow(Base):
    __tablename__ = "collections"

    name: Mapped[str] = mapped_column(primary_key=True)
    restricted: Mapped[bool] = mapped_column(default=False)
    channels: Mapped[list[str]] = mapped_column(default=list)  # where a restricted collection answers
    open_to_guests: Mapped[bool] = mapped_column(default=False)
    owners: Mapped[list[str]] = mapped_column(default=list)


class SourceRow(Base):
    """A file or folder that was imported."""

    __tablename__ = "sources"

    id: Mapped[int] = mapped_column(primary_key=True)
    location: Mapped[str] = mapped_column(unique=True)
    collection: Mapped[str] = mapped_column(ForeignKey("collections.name"))
    options: Mapped[dict[str, Any]] = mapped_column(default=dict)
    synonyms: Mapped[list[Any]] = mapped_column(default=list)  # groups of terms that mean the same
    imported_at: Mapped[datetime] = mapped_column(default=now)
    removed_at: Mapped[datetime | None]


class Imported:
    """What entries and documents share. A removed row is kept, unsearched, so that the removal can be undone."""

    id: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(index=True)  # the id that users see
    collection: Mapped[str] = mapped_column(ForeignKey("collections.name"))
    source_id: Mapped[int | None] = mapped_column(ForeignKey("sources.id"))
    file: Mapped[str | None]  # below the source
    imported_digest: Mapped[str | None]  # of what the source last said
    updated_at: Mapped[datetime] = mapped_column(default=now)
    removed_at: Mapped[datetime | None]


class EntryRow(Imported, Base):
    __tablename__ = "entries"
    __table_args__ = (UniqueConstraint("source_id", "key"), NEVER_REUSE_IDS)

    questions: Mapped[list[str]]
    answer: Mapped[str]
    link: Mapped[str | None]
    page: Mapped[str | None]
    prompts: Mapped[list[Any]]
    context_only: Mapped[bool]
    always_person: Mapped[bool]
    owner: Mapped[str | None]
    review_by: Mapped[date | None]
    edited_by: Mapped[str | None]  # set by a person's edit or deletion, which an import must not overwrite

    @property
    def entry(self) -> FaqEntry:
        return FaqEntry(
            self.key,
            tuple(self.questions),
            self.answer,
            self.link,
            self.page,
            tuple(Prompt(*prompt) for prompt in self.prompts),
            self.context_only,
            self.always_person,
            self.owner,
            self.review_by,
        )

    @entry.setter
    def entry(self, entry: FaqEntry) -> None:
        for name, value in asdict(entry).items():
            setattr(self, "key" if name == "id" else name, list(value) if isinstance(value, tuple) else value)
        self.updated_at = now()


class PassageRow(Base):
    """Only its position ever changes."""

    __tablename__ = "passages"
    __table_args__ = NEVER_REUSE_IDS

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), index=True)
    position: Mapped[int]
    content: Mapped[str]  # `Passage.to_json`
    text_digest: Mapped[str]  # finds its vectors
    terms: Mapped[bytes]  # its hashed words, so that starting need not read the text


class DocumentRow(Imported, Base):
    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("source_id", "key"), NEVER_REUSE_IDS)

    title: Mapped[str]
    passages: Mapped[list[PassageRow]] = relationship(cascade="all, delete-orphan", passive_deletes=True)

    def replace_passages(self, passages: Sequence[Passage]) -> None:
        """Passages that did not change keep their rows, and so their votes."""
        kept = defaultdict(list)
        for row in self.passages:
            kept[row.content].append(row)
        self.passages = [
            kept[content].pop()
            if kept[content := passage.to_json()]
            else PassageRow(content=content, text_digest=passage.digest, terms=passage.terms().tobytes())
            for passage in passages
        ]
        for position, row in enumerate(self.passages):
            row.position = position
        self.updated_at = now()


def ensure_collection(session: Session, name: str) -> CollectionRow:
    collection = session.get(CollectionRow, name)
    if collection is None:
        session.add(collection := CollectionRow(name=name))
        session.flush()
    return collection


def has_live(session: Session, table: type[Imported]) -> bool:
    return bool(session.scalar(select(exists().where(table.removed_at.is_(None)))))


def live_entries(session: Session) -> Sequence[EntryRow]:
    return session.scalars(select(EntryRow).where(EntryRow.removed_at.is_(None)).order_by(EntryRow.id)).all()
