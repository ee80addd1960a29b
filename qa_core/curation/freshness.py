"""Answers that may be out of date, and saying that they are not."""

from datetime import timedelta

from sqlalchemy import delete
from sqlalchemy.orm import Session

from qa_core.content import digest
from qa_core.curation.curator import Curator
from qa_core.curation.entries import edit_entry
from qa_core.learning.insights import VotedAnswer, flagged_outdated
from qa_core.learning.visibility import View
from qa_core.store.base import now
from qa_core.store.changes import mark_changed
from qa_core.store.conversations import VoteRow
from qa_core.store.knowledge import EntryRow

REVIEW_INTERVAL = timedelta(days=180)
MOST_FLAGGED = 200


def flagged(curator: Curator) -> list[VotedAnswer]:
    view = View(curator.collection_names())
    with curator.kb.database.read() as session:
        return flagged_outdated(session, view, MOST_FLAGGED)


def dismiss_flags(session: Session, answer: VotedAnswer) -> None:
    on_it = (VoteRow.entry_id == answer.entry_id, VoteRow.version == digest(answer.text))
    session.execute(delete(VoteRow).where(VoteRow.verdict == "outdated", *on_it))
    mark_changed(session, "votes")


def renew(curator: Curator, session: Session, id: int) -> EntryRow:
    return edit_entry(curator, session, id, review_by=now().date() + REVIEW_INTERVAL)
