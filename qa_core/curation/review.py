"""Deciding on the drafts in the review queue."""

from collections.abc import Sequence
from typing import Unpack

from sqlalchemy import Select, or_, select
from sqlalchemy.orm import Session

from qa_core.curation.curator import Curator
from qa_core.curation.drafts import DraftRow, Status
from qa_core.curation.entries import Changes, add_entry, add_phrasings
from qa_core.errors import ThreadQAError
from qa_core.store.knowledge import EntryRow


def pending_drafts(curator: Curator, session: Session) -> Sequence[DraftRow]:
    """Newest first, so that a colleague's suggestion is not buried under an imported archive."""
    return session.scalars(_pending(curator).order_by(DraftRow.id.desc())).all()


def get_draft(curator: Curator, session: Session, id: int, *, lock: bool = False) -> DraftRow:
    query = _pending(curator).where(DraftRow.id == id)
    draft = session.scalar(query.with_for_update() if lock else query)
    if draft is None:
        raise ThreadQAError(f"Draft {id} is not waiting for review. Another editor may have decided on it.")
    return draft


def approve(curator: Curator, session: Session, id: int, **changes: Unpack[Changes]) -> EntryRow:
    draft = get_draft(curator, session, id, lock=True)
    if draft.entry_id:
        row = add_phrasings(curator, session, draft.entry_id, [draft.question])
    else:
        proposed = Changes(questions=[draft.question], answer=draft.answer, collection=draft.collection)
        row = add_entry(curator, session, None, **proposed | changes)
    _close(draft, "approved")
    return row


def reject(curator: Curator, session: Session, id: int) -> None:
    _close(get_draft(curator, session, id, lock=True), "rejected")


def _pending(curator: Curator) -> Select[DraftRow]:
    readable = select(EntryRow.id).where(EntryRow.removed_at.is_(None), curator.within(EntryRow.collection))
    return select(DraftRow).where(
        DraftRow.status == "pending",
        curator.within(DraftRow.collection),
        or_(DraftRow.entry_id.is_(None), DraftRow.entry_id.in_(readable)),
    )


def _close(draft: DraftRow, status: Status) -> None:
    draft.status, draft.question, draft.answer, draft.author = status, "", "", None
