"""Storing what an import decided."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from qa_core.content import FaqEntry
from qa_core.curation.drafts import add_draft
from qa_core.ingest.contents import Draft
from qa_core.ingest.ledger import Item, Known
from qa_core.store.changes import Area, mark_changed
from qa_core.store.knowledge import DocumentRow, EntryRow, SourceRow, ensure_collection
from qa_core.store.source_files import SourceFileRow

Table = type[Any]  # EntryRow or DocumentRow
STAGED = datetime(1970, 1, 1, tzinfo=UTC)  # as `removed_at`: stored, but never yet shown
AREAS: dict[Table, Area] = {EntryRow: "faq", DocumentRow: "documents"}


@dataclass(frozen=True)
class Step:
    table: Table
    known: Known | None  # none for a new row
    item: Item | None  # none for a removal
    rewrite: bool = True  # otherwise the row only follows its item to another id or file

    @property
    def texts(self) -> int:
        """How many it has to embed and store."""
        if self.item is None or not self.rewrite:
            return 0
        return len(self.item.content.questions if isinstance(self.item.content, FaqEntry) else self.item.content)


@dataclass
class FilePlan:
    name: str
    fingerprint: str | None = None
    gone: bool = False
    has_conflicts: bool = False
    steps: list[Step] = field(default_factory=list)
    staged: list[tuple[Table, list[int]]] = field(default_factory=list)  # ids of rows that wait to be shown
    synonyms: list[list[str]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)


def save_source(session: Session, location: str, collection: str, options: dict[str, Any]) -> SourceRow:
    ensure_collection(session, collection)
    source = session.scalar(select(SourceRow).where(SourceRow.location == location))
    if source is None:
        session.add(source := SourceRow(location=location, collection=collection, synonyms=[]))
        session.flush()
    if source.collection != collection:
        # Rows that this import leaves alone move too, or a source could not be taken out of public view.
        for table, area in AREAS.items():
            moving = update(table).where(table.source_id == source.id, table.collection == source.collection)
            session.execute(moving.values(collection=collection))
            mark_changed(session, area)
    if source.removed_at:
        edited = (EntryRow.source_id == source.id) & EntryRow.edited_by.is_not(None)
        session.execute(
            update(EntryRow).where(edited, EntryRow.removed_at == source.removed_at).values(removed_at=None)
        )
        mark_changed(session, "faq")
    source.collection, source.options, source.removed_at = collection, options, None
    return source


def stage_steps(session: Session, source: SourceRow, plan: FilePlan, steps: Sequence[Step]) -> None:
    """Store new rows out of sight. The file's own transaction then shows them all at once, and stays short."""
    _ensure_collections(session, steps)
    rows = []
    with session.no_autoflush:
        for step in steps:
            session.add(row := step.table(source_id=source.id))
            _fill(row, plan.name, step, started=STAGED)
            row.removed_at = STAGED
            rows.append(row)
    session.flush()
    plan.staged += [(table, ids) for table in AREAS if (ids := [row.id for row in rows if isinstance(row, table)])]


def write_plans(session: Session, source: SourceRow, plans: Sequence[FilePlan], started: datetime) -> list[Known]:
    """Returns the rows left as they are because somebody edited them while the import ran."""
    raced = []
    _ensure_collections(session, [step for plan in plans for step in plan.steps])
    for plan in plans:
        for table, ids in plan.staged:
            session.execute(update(table).where(table.id.in_(ids)).values(removed_at=None))
        for step in plan.steps:
            with session.no_autoflush:
                if not _apply(session, source, plan.name, step, started) and step.known:
                    raced.append(step.known)
                    plan.fingerprint = None
        for draft in plan.drafts:
            add_draft(session, collection=source.collection, **vars(draft))
        session.execute(delete(SourceFileRow).filter_by(source_id=source.id, name=plan.name))
        if not plan.gone:
            fields = {"name": plan.name, "fingerprint": plan.fingerprint, "synonyms": plan.synonyms}
            session.add(SourceFileRow(source_id=source.id, **fields))
    areas = {AREAS[step.table] for plan in plans for step in plan.steps}
    areas |= {AREAS[table] for plan in plans for table, _ in plan.staged}
    if source.synonyms or any(plan.synonyms for plan in plans):
        before, source.synonyms = source.synonyms, gathered_synonyms(session, source)
        if source.synonyms != before:
            areas.add("faq")
    mark_changed(session, *areas)
    source.imported_at = started
    return raced


def gathered_synonyms(session: Session, source: SourceRow) -> list[list[str]]:
    files = select(SourceFileRow.synonyms).filter_by(source_id=source.id).order_by(SourceFileRow.name)
    return list({tuple(group): group for groups in session.scalars(files) for group in groups}.values())


def _apply(session: Session, source: SourceRow, file: str, step: Step, started: datetime) -> bool:
    row: Any = step.known and session.get(step.table, step.known.id)
    if row is None:
        session.add(row := step.table(source_id=source.id))
    elif step.known and getattr(row, "edited_by", None) != step.known.edited_by:
        return False
    _fill(row, file, step, started)
    return True


def _ensure_collections(session: Session, steps: Sequence[Step]) -> None:
    for name in {step.item.collection for step in steps if step.item}:
        ensure_collection(session, name)


def _fill(row: Any, file: str, step: Step, started: datetime) -> None:
    if step.item:
        row.key, row.file = step.item.key, file
    if not step.rewrite:
        return
    if isinstance(row, EntryRow):
        row.edited_by = None
    row.removed_at = None if step.item else started
    if step.item:
        row.collection, row.imported_digest = step.item.collection, step.item.digest
        if isinstance(step.item.content, FaqEntry):
            row.entry = step.item.content
        else:
            row.title = step.item.title
            row.replace_passages(step.item.content)
