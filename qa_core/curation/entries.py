"""Changing FAQ entries. Every change leaves a revision, which can be undone."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import TypedDict, Unpack

from sqlalchemy import select
from sqlalchemy.orm import Session

from qa_core.content import FaqEntry
from qa_core.curation.curator import Curator
from qa_core.curation.history import Action, RevisionRow, put_back, state_of
from qa_core.curation.wording import checked_answer, checked_questions
from qa_core.errors import ThreadQAError
from qa_core.store.base import now
from qa_core.store.changes import mark_changed
from qa_core.store.knowledge import EntryRow


class Changes(TypedDict, total=False):
    questions: Sequence[str]
    answer: str
    collection: str
    always_person: bool
    owner: str | None
    review_by: date | None


def get_entry(
    curator: Curator, session: Session, id: int, *, removed_too: bool = False, lock: bool = False
) -> EntryRow:
    row = session.get(EntryRow, id, with_for_update=lock or None)
    if row is None or not curator.sees(row.collection) or (row.removed_at and not removed_too):
        raise ThreadQAError("That entry is no longer there. It may have been deleted or moved; search for it again.")
    return row


def add_entry(curator: Curator, session: Session, key: str | None = None, **fields: Unpack[Changes]) -> EntryRow:
    if key and session.scalar(select(EntryRow.id).where(EntryRow.key == key, EntryRow.removed_at.is_(None)).limit(1)):
        raise ThreadQAError(f"There is already an entry {key!r}. Edit that one, or choose another id.")
    row = EntryRow(edited_by=curator.name)
    row.entry = FaqEntry(key or f"faq-{secrets.token_hex(4)}", (), "")
    _apply(curator, session, row, fields)
    session.add(row)
    session.flush()
    before = state_of(row) | {"removed": True}
    session.add(RevisionRow(entry_id=row.id, action="added", editor=curator.name, before=before))
    mark_changed(session, "faq")
    return row


def edit_entry(
    curator: Curator, session: Session, id: int, seen: str | None = None, **changes: Unpack[Changes]
) -> EntryRow:
    """`seen` is the `version_of` the entry that the editor started from."""
    with _changing(curator, session, id, "edited") as row:
        if seen not in (None, version_of(row)):
            raise ThreadQAError("Someone changed this entry while you were editing. Copy your text and open it again.")
        _apply(curator, session, row, changes)
    return row


def add_phrasings(curator: Curator, session: Session, id: int, questions: Sequence[str]) -> EntryRow:
    with _changing(curator, session, id, "edited") as row:
        row.questions = checked_questions([*row.questions, *questions])
    return row


def delete_entry(curator: Curator, session: Session, id: int) -> EntryRow:
    with _changing(curator, session, id, "deleted") as row:
        row.removed_at = now()
    return row


def undo(curator: Curator, session: Session, id: int, revision: int | None = None) -> EntryRow:
    """Go back to before a revision, by default the last. That is a revision too, so nothing is lost."""
    with _changing(curator, session, id, "restored") as row:
        chosen = [found for found in history(curator, session, id) if revision in (None, found.id)]
        if not chosen:
            raise ThreadQAError(f"The entry {row.key!r} has no such change to undo. Look at its history.")
        put_back(row, chosen[0].before)
    return row


def history(curator: Curator, session: Session, id: int) -> list[RevisionRow]:
    """Newest first. What an entry said while it was in a restricted collection stays restricted."""
    revisions = session.scalars(select(RevisionRow).where(RevisionRow.entry_id == id).order_by(RevisionRow.id.desc()))
    return [revision for revision in revisions if curator.sees(revision.before["collection"])]


def version_of(row: EntryRow) -> str:
    return row.updated_at.isoformat()


@contextmanager
def _changing(curator: Curator, session: Session, id: int, action: Action) -> Iterator[EntryRow]:
    row = get_entry(curator, session, id, removed_too=action == "restored", lock=True)
    before = state_of(row)
    yield row
    if state_of(row) != before:
        if action != "restored":
            row.edited_by = curator.name
        row.updated_at = now()
        session.add(RevisionRow(entry_id=id, action=action, editor=curator.name, before=before))
        mark_changed(session, "faq")


def _apply(curator: Curator, session: Session, row: EntryRow, changes: Changes) -> None:
    row.collection = curator.collection(session, changes.get("collection", row.collection)).name
    row.questions = checked_questions(changes.get("questions", row.questions))
    row.answer = checked_answer(changes.get("answer", row.answer))
    row.always_person = changes.get("always_person", row.always_person)
    row.owner = changes.get("owner", row.owner)
    row.review_by = changes.get("review_by", row.review_by)
