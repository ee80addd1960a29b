"""Listing, re-importing and removing sources, and undoing removals."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, func, select, true, update
from sqlalchemy.orm import Session

from qa_core.errors import ThreadQAError
from qa_core.ingest.importer import LOCK, sources_on_disk
from qa_core.ingest.ledger import Known
from qa_core.ingest.planning import KINDS
from qa_core.ingest.run import Run
from qa_core.ingest.summary import Change, ImportSummary
from qa_core.ingest.syncing import Sync
from qa_core.ingest.writing import AREAS, STAGED, Table, gathered_synonyms
from qa_core.store.base import now
from qa_core.store.changes import mark_changed
from qa_core.store.knowledge import DocumentRow, EntryRow, SourceRow
from qa_core.store.source_files import SourceFileRow

if TYPE_CHECKING:
    from qa_core import KnowledgeBase


@dataclass(frozen=True)
class SourceInfo:
    id: int
    location: str
    collection: str
    entries: int
    documents: int
    imported_at: datetime


def list_sources(kb: "KnowledgeBase") -> list[SourceInfo]:
    entries, documents = (
        select(func.count()).where(table.source_id == SourceRow.id, table.removed_at.is_(None)).scalar_subquery()
        for table in (EntryRow, DocumentRow)
    )
    columns = select(SourceRow.id, SourceRow.location, SourceRow.collection, entries, documents, SourceRow.imported_at)
    with kb.database.read() as session:
        rows = session.execute(columns.where(SourceRow.removed_at.is_(None)).order_by(SourceRow.id))
        return [SourceInfo(*row) for row in rows]


def reimport_all(kb: "KnowledgeBase", *, dry_run: bool = False, overwrite_edits: bool = False) -> ImportSummary:
    """Import every source on this machine's disk again. One that cannot be read is reported and loses nothing."""
    with kb.database.lock(LOCK):
        run = Run(kb, dry_run=dry_run, overwrite_edits=overwrite_edits)
        for source in sources_on_disk(kb):
            Sync(run, source).perform()
    return run.summary


def remove_source(kb: "KnowledgeBase", name: str) -> ImportSummary:
    """`name` is a source's number or location. Entries that a person edited go too."""
    summary, moment = ImportSummary(), now()
    with kb.database.lock(LOCK), kb.database.write() as session:
        source = _find(session, name)
        for table in AREAS:
            live = (table.source_id == source.id) & table.removed_at.is_(None)
            summary.changes += _set_removed(session, table, live, moment)
        source.removed_at, source.synonyms = moment, []
        session.execute(update(SourceFileRow).filter_by(source_id=source.id).values(fingerprint=None))
    return summary


def undo_removals(kb: "KnowledgeBase") -> ImportSummary:
    """Bring back what the latest import or `remove_source` that removed anything removed."""
    summary = ImportSummary()
    with kb.database.lock(LOCK), kb.database.write() as session:
        moments = [session.scalar(select(func.max(table.removed_at)).where(_not_by_hand(table))) for table in AREAS]
        moments.append(session.scalar(select(func.max(SourceRow.removed_at))))
        if (moment := max(filter(None, moments), default=None)) is None:
            raise ThreadQAError("No import has removed anything, so there is nothing to undo.")
        for table in AREAS:
            summary.changes += _set_removed(session, table, table.removed_at == moment, None)
        for source in session.scalars(select(SourceRow).where(SourceRow.removed_at == moment)):
            source.removed_at, source.synonyms = None, gathered_synonyms(session, source)
    return summary


def _not_by_hand(table: Table) -> ColumnElement[bool]:
    is_imported = table.source_id.is_not(None) & (table.removed_at > STAGED)
    return is_imported & (EntryRow.edited_by.is_(None) if table is EntryRow else true())


def _set_removed(session: Session, table: Table, which: ColumnElement[bool], moment: datetime | None) -> list[Change]:
    changes = []
    for row in session.scalars(select(table).where(which)).all():
        known = Known.of(row)
        changes.append(Change("removed" if moment else "added", KINDS[table], known.key, known.title))
        row.removed_at = moment
        # The store no longer agrees with the file, so the next import must read it.
        file = session.get(SourceFileRow, (row.source_id, row.file))
        session.add(file := file or SourceFileRow(source_id=row.source_id, name=row.file, synonyms=[]))
        file.fingerprint = None
    mark_changed(session, AREAS[table])
    return changes


def _find(session: Session, name: str) -> SourceRow:
    for source in session.scalars(select(SourceRow).where(SourceRow.removed_at.is_(None))):
        if name in (str(source.id), source.location) or Path(source.location).resolve() == Path(name).resolve():
            return source
    raise ThreadQAError(f"There is no source {name!r}. `threadqa sources` lists their numbers and locations.")
