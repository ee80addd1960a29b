"""Finding the entries to work on."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import ColumnElement, func, or_, select

from qa_core.curation.curator import Curator
from qa_core.curation.history import RevisionRow
from qa_core.errors import ThreadQAError
from qa_core.store.base import now
from qa_core.store.knowledge import CollectionRow, EntryRow, SourceRow

# The cosine between a text and an entry's nearest phrasing.
DUPLICATE, RELATED = 0.65, 0.4
LEAST_CONFIDENCE = 0.05
MOST_DUPLICATES = 3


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
    related = [row.id for row in _similar(curator, text, curator.collection_names(), RELATED)]
    terms = text.casefold().split()
    containing = [id for id, row in rows.items() if _contains(row, terms)]
    return [rows[id] for id in dict.fromkeys([*related, *containing]) if id in rows]


def near_duplicates(curator: Curator, question: str, collection: str) -> list[EntryRow]:
    """Only entries that the readers of `collection` are likely to get as well: its own, and unrestricted ones."""
    reachable = or_(CollectionRow.name == collection, ~CollectionRow.restricted)
    with curator.kb.database.read() as session:
        names = session.scalars(select(CollectionRow.name).where(curator.within(CollectionRow.name), reachable)).all()
    return _similar(curator, question, names, DUPLICATE)[:MOST_DUPLICATES]


def example_questions(curator: Curator, limit: int) -> list[str]:
    plain = (EntryRow.removed_at.is_(None), ~EntryRow.context_only, ~EntryRow.always_person)
    query = select(EntryRow.questions).where(curator.within(EntryRow.collection), *plain).order_by(EntryRow.id)
    with curator.kb.database.read() as session:
        return [questions[0] for questions in session.scalars(query.limit(limit))]


def holds_hidden_entries(curator: Curator, location: str) -> bool:
    """Whether some of a source's entries have been moved to where the curator may not read them."""
    hidden = select(EntryRow.id).join(SourceRow).where(SourceRow.location == location)
    with curator.kb.database.read() as session:
        return session.scalar(hidden.where(~curator.within(EntryRow.collection)).limit(1)) is not None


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


def _similar(curator: Curator, text: str, collections: Sequence[str], cosine: float) -> list[EntryRow]:
    """Confidence alone will not do: two alike entries split it, and a lone entry gets too much of it."""
    found = curator.kb.similar_entries(text, collections=collections)
    ids = [candidate.entry_id for candidate in found if candidate.confidence >= LEAST_CONFIDENCE]
    rows = sorted(list_entries(curator, EntryRow.id.in_(ids)), key=lambda row: ids.index(row.id))

    def is_near(row: EntryRow) -> bool:
        vectors = curator.kb.embed([text, *row.questions])
        return (vectors[1:] @ vectors[0]).max() >= cosine

    return list(filter(is_near, rows))


def _contains(row: EntryRow, terms: list[str]) -> bool:
    text = "\n".join([row.key, *row.questions, row.answer]).casefold()
    return all(term in text for term in terms)
