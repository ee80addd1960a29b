"""Collections: what each holds, and who may read it."""

from typing import NamedTuple, TypedDict, Unpack

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from qa_core.content import DEFAULT_COLLECTION
from qa_core.curation.curator import Curator
from qa_core.errors import ThreadQAError
from qa_core.store.changes import mark_changed
from qa_core.store.database import Database
from qa_core.store.knowledge import CollectionRow, DocumentRow, EntryRow

MAX_NAME = 60


class Audience(TypedDict, total=False):
    restricted: bool
    channels: list[str]
    open_to_guests: bool
    owners: list[str]


class Contents(NamedTuple):
    collection: CollectionRow
    entries: int
    documents: int


def list_collections(curator: Curator, session: Session) -> list[Contents]:
    def counts(table: type[EntryRow] | type[DocumentRow]) -> dict[str, int]:
        live = select(table.collection, func.count()).where(table.removed_at.is_(None)).group_by(table.collection)
        return dict(session.execute(live).all())

    entries, documents = counts(EntryRow), counts(DocumentRow)
    rows = session.scalars(select(CollectionRow).where(curator.within(CollectionRow.name)).order_by(CollectionRow.name))
    return [Contents(row, entries.get(row.name, 0), documents.get(row.name, 0)) for row in rows]


def ensure_some_collection(database: Database) -> None:
    """So that the first entry has somewhere to go before anything has been imported."""
    with database.read() as session:
        if session.scalar(select(CollectionRow.name).limit(1)):
            return
    with database.write() as session:
        session.execute(database.insert(CollectionRow).values(name=DEFAULT_COLLECTION).on_conflict_do_nothing())


def checked_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise ThreadQAError(f"{name[:80]!r} cannot name a collection. Use 1 to {MAX_NAME} characters, on one line.")
    return name


def add_collection(session: Session, name: str, **audience: Unpack[Audience]) -> CollectionRow:
    name = checked_name(name)
    if name.casefold() in map(str.casefold, session.scalars(select(CollectionRow.name))):
        raise ThreadQAError(f"The name {name!r} is taken. Choose another.")
    session.add(row := CollectionRow(name=name))
    session.flush()
    return _set_audience(session, row, audience)


def update_collection(curator: Curator, session: Session, name: str, **audience: Unpack[Audience]) -> CollectionRow:
    return _set_audience(session, curator.collection(session, name), audience)


def _set_audience(session: Session, row: CollectionRow, audience: Audience) -> CollectionRow:
    for name, value in audience.items():
        setattr(row, name, value)
    if row.channels and not row.restricted:
        raise ThreadQAError(f"{row.name!r} would be open to all, yet has channels. Restrict it, or clear the channels.")
    mark_changed(session, "faq", "documents")
    return row
