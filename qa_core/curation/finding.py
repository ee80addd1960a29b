"""Finding the entries to work on."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import ColumnElement, func, or_, select

from qa_core.curation.curator import Curator
from qa_core.curation.history import RevisionRow
from qa_core.errors import ThreadQAError
from qa_core.store.base import now
from qa_core.store.knowledge import CollectionRow, EntryRow
from qa_core.text import words

DUPLICATE_CONFIDENCE = 0.5
RELATED_CONFIDENCE = 0.1


def list_entries(curator: Curator, *conditions: ColumnElement[bool], removed: bool = False) -> Sequence[EntryRow]:
    state = EntryRow.removed_at.is_not(None) if removed else EntryRow.removed_at.is_(None)
    query = select(EntryRow).where(curator.within(EntryRow.collection), state, *conditions).order_by(EntryRow.id)
    with curator.kb.database.read() as session:
        return session.scalars(query).all()


def entry_named(curator: Curator, name: str) -> EntryRow:
    """By its id or, since two sources may use the same id, by `ID#NUMBER`. A deleted entry is the last resort."""
    key, _, number = name.rpartition("#")
    named = EntryRow.key.in_([name, key])
    rows = [*list_entries(curator, named), *list_entries(curator, named, removed=True)]
    rows = [row for row in rows if row.key == name or str(row.id) == number]
    rows = [row for row in rows if not row.removed_at] or rows
    if not rows:
        raise ThreadQAError(f"There is no entry {name!r}. `threadqa faq list` shows the ids.")
    if len(rows) > 1:
        choices = ", ".join(f"{row.key}#{row.id} (in {row.collection})" for row in rows)
        raise ThreadQAError(f"Several entries have the id {name!r}. Name one of: {choices}.")
    return rows[0]


def search_entries(curator: Curator, text: str, among: Sequence[EntryRow]) -> Sequence[EntryRow]:
    """Those that mean much the same, then those that contain every word."""
    rows = {row.id: row for row in among}
    related = _similar(curator, text, curator.collection_names(), RELATED_CONFIDENCE)
    terms = text.casefold().split()
    containing = [id for id, row in rows.items() if _contains(row, terms)]
    return [rows[id] for id in dict.fromkeys([*related, *containing]) if id in rows]


def near_duplicates(curator: Curator, question: str, collection: str) -> list[EntryRow]:
    """Only entries that the readers of `collection` are likely to get as well: its own, and unrestricted ones."""
    reachable = or_(CollectionRow.name == collection, ~CollectionRow.restricted)
    with curator.kb.database.read() as session:
        names = session.scalars(select(CollectionRow.name).where(curator.within(CollectionRow.name), reachable)).all()
    ids = _similar(curator, question, names, DUPLICATE_CONFIDENCE)
    return sorted(list_entries(curator, EntryRow.id.in_(ids)), key=lambda row: ids.index(row.id))


def due_for_review(curator: Curator) -> Sequence[EntryRow]:
    due = list_entries(curator, EntryRow.review_by <= now().date())
    return sorted(due, key=lambda row: row.review_by or date.min)


def recently_changed(curator: Curator, limit: int) -> list[tuple[EntryRow, RevisionRow]]:
    """Each entry with its last revision, deleted entries too."""
    last = select(func.max(RevisionRow.id)).group_by(RevisionRow.entry_id)
    query = (
        select(EntryRow, RevisionRow)
        .join(RevisionRow)
        .where(RevisionRow.id.in_(last), curator.within(EntryRow.collection))
        .order_by(RevisionRow.id.desc())
    )
    with curator.kb.database.read() as session:
        return [(row, revision) for row, revision in session.execute(query.limit(limit))]


def _similar(curator: Curator, text: str, collections: Sequence[str], confidence: float) -> list[int]:
    found = curator.kb.similar_entries(text, collections=collections) if words(text) else []
    return [candidate.entry_id for candidate in found if candidate.entry_id and candidate.confidence >= confidence]


def _contains(row: EntryRow, terms: list[str]) -> bool:
    text = "\n".join([row.key, *row.questions, row.answer]).casefold()
    return all(term in text for term in terms)
