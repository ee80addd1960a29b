"""Erasing what people wrote: when it is old, or when they ask."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from qa_core.curation.channels import ChannelRow
from qa_core.curation.drafts import DraftRow
from qa_core.curation.history import RevisionRow
from qa_core.store.base import now
from qa_core.store.changes import mark_changed
from qa_core.store.conversations import TurnRow, VoteRow
from qa_core.store.database import Database
from qa_core.store.knowledge import CollectionRow, EntryRow
from qa_core.store.model_versions import retire_models_trained_on
from qa_core.store.turns import delete_turn
from qa_core.store.vectors import VectorRow, batches, question_digest

# Not null, which would let the next import overwrite their edit.
ANONYMOUS = "forgotten"


@dataclass(frozen=True)
class Forgotten:
    turns: int
    votes: int  # their own, and other people's on their questions
    drafts: int
    edits: int  # kept, without their name
    models: int
    still_an_owner: bool


def expire_conversations(database: Database, age: timedelta) -> int:
    """Blank the text of older turns, and count them. What a thumbs-up taught is kept."""
    with database.read() as session:
        old = session.scalars(select(TurnRow.id).where(TurnRow.created_at < now() - age, TurnRow.question != "")).all()
    for turns in batches(old):
        with database.write() as session:
            session.execute(update(TurnRow).where(TurnRow.id.in_(turns)).values(question="", resolved=""))
            votes = select(VoteRow).where(VoteRow.turn_id.in_(turns), VoteRow.verdict != "up")
            _unlearn(session, session.scalars(votes).all())
    if old:
        database.scrub()
    return len(old)


def forget_user(session: Session, user: str) -> Forgotten:
    """Call `Database.scrub` once this is committed."""
    models = retire_models_trained_on(session, user)
    _drop_carried_words(session, TurnRow.user == user)

    asked = select(TurnRow.id).where(TurnRow.user == user)
    votes = session.scalars(select(VoteRow).where((VoteRow.user == user) | VoteRow.turn_id.in_(asked))).all()
    _unlearn(session, votes)
    for vote in votes:
        session.delete(vote)
    # A vote that was withdrawn has left its question's vector behind.
    questions = session.scalars(delete(TurnRow).where(TurnRow.user == user).returning(TurnRow.resolved)).all()
    _delete_vectors(session, questions)

    drafts = session.scalars(delete(DraftRow).where(DraftRow.author == user).returning(DraftRow.id)).all()
    edits = _anonymise_edits(session, user)
    return Forgotten(len(questions), len(votes), len(drafts), edits, models, _is_owner(session, user))


def erase_turn(session: Session, answer_id: str) -> None:
    _drop_carried_words(session, TurnRow.id == answer_id)
    _delete_vectors(session, session.scalars(select(TurnRow.resolved).where(TurnRow.id == answer_id)).all())
    delete_turn(session, answer_id)


def _drop_carried_words(session: Session, erased: ColumnElement[bool]) -> None:
    """Later follow-ups in the same thread may have been completed with the erased turns' words."""
    gone = select(TurnRow.id, TurnRow.thread, TurnRow.created_at).where(erased).subquery()
    later = select(TurnRow).join(gone, (gone.c.thread == TurnRow.thread) & (gone.c.created_at < TurnRow.created_at))
    for turn in session.scalars(later).unique().all():
        if turn.reply.follow_up:
            turn.resolved = turn.question
            votes = select(VoteRow).where(VoteRow.turn_id == turn.id, VoteRow.question != turn.question)
            _unlearn(session, session.scalars(votes).all())


def _unlearn(session: Session, votes: Sequence[VoteRow]) -> None:
    if questions := [vote.question for vote in votes]:
        for vote in votes:
            vote.question = ""
        _delete_vectors(session, questions)
        mark_changed(session, "votes")


def _delete_vectors(session: Session, questions: Iterable[str]) -> None:
    """One that is still needed for the same words elsewhere is simply made again."""
    for digests in batches([question_digest(question) for question in set(questions)]):
        session.execute(delete(VectorRow).where(VectorRow.digest.in_(digests)))


def _anonymise_edits(session: Session, user: str) -> int:
    session.execute(update(EntryRow).where(EntryRow.edited_by == user).values(edited_by=ANONYMOUS))
    edits = 0
    for revision in session.scalars(select(RevisionRow)).all():
        if revision.editor == user:
            revision.editor = ANONYMOUS
            edits += 1
        if revision.before["edited_by"] == user:
            revision.before = revision.before | {"edited_by": ANONYMOUS}
    return edits


def _is_owner(session: Session, user: str) -> bool:
    """Roles are the operator's to change: removing one here could leave knowledge with nobody in charge."""
    lists = [*session.scalars(select(CollectionRow.owners)), *session.scalars(select(ChannelRow.owners))]
    owned = select(EntryRow.id).where(EntryRow.owner == user, EntryRow.removed_at.is_(None))
    return any(user in owners for owners in lists) or session.scalar(owned.limit(1)) is not None
