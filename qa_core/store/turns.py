"""Reading and writing turns and votes."""

from typing import get_args

from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.orm import Session

from qa_core.errors import ThreadQAError
from qa_core.reply import Reply, Verdict
from qa_core.store.changes import mark_changed
from qa_core.store.conversations import TurnRow, VoteRow, turn_values
from qa_core.store.database import Database
from qa_core.store.knowledge import EntryRow, PassageRow


def save_turn(database: Database, reply: Reply, earlier: TurnRow | None, **where: str | bool | None) -> None:
    """A turn that replaces an `earlier` one keeps its place in the thread."""
    values = turn_values(reply) | where
    if earlier is None:
        with database.write_connection() as connection:
            connection.execute(insert(TurnRow), values)
        return
    with database.write() as session:
        delete_turn(session, earlier.id)
        session.execute(insert(TurnRow), values | {"created_at": earlier.created_at})


def thread_replies(database: Database, thread: str, count: int, before: TurnRow | None) -> list[Reply]:
    """The last few, oldest first."""
    query = select(TurnRow).where(TurnRow.thread == thread).order_by(TurnRow.created_at.desc()).limit(count)
    if before:
        query = query.where(TurnRow.created_at < before.created_at)
    with database.read() as session:
        return [turn.reply for turn in reversed(session.scalars(query).all())]


def delete_turn(session: Session, answer_id: str) -> None:
    _delete_votes(session, VoteRow.turn_id == answer_id)
    session.execute(delete(TurnRow).where(TurnRow.id == answer_id))


def save_vote(session: Session, answer_id: str, user: str, verdict: Verdict, source: str | None, rank: int) -> None:
    if verdict not in get_args(Verdict):
        raise ThreadQAError(f"A vote is 'up', 'down' or 'outdated', not {verdict!r}.")
    turn = session.get(TurnRow, answer_id, with_for_update=True)
    if turn is None:
        raise ThreadQAError(f"There is no answer {answer_id!r}. Use the answer_id of a reply.")
    candidates = turn.reply.candidates
    sources = [candidate.source for candidate in candidates]
    if source in sources:
        rank = sources.index(source)
    elif source is not None or not 0 <= rank < len(candidates):
        wanted = f"number {rank}" if source is None else repr(source)
        raise ThreadQAError(f"That answer has no candidate {wanted}. Its candidates are {sources}.")
    shown = candidates[rank]
    session.execute(delete(VoteRow).filter_by(turn_id=answer_id, user=user, rank=rank))
    vote = VoteRow(turn_id=answer_id, user=user, rank=rank, verdict=verdict, question=turn.resolved)
    # An import may since have deleted what was shown; the vote still counts in the figures.
    vote.entry_id = session.scalar(select(EntryRow.id).filter_by(id=shown.entry_id))
    vote.passage_id = session.scalar(select(PassageRow.id).filter_by(id=shown.passage_id))
    vote.version = shown.version
    session.add(vote)
    mark_changed(session, "votes")


def withdraw_vote(session: Session, answer_id: str, user: str, rank: int, verdict: Verdict | None) -> None:
    same_verdict = [VoteRow.verdict == verdict] if verdict else []
    _delete_votes(session, VoteRow.turn_id == answer_id, VoteRow.user == user, VoteRow.rank == rank, *same_verdict)


def _delete_votes(session: Session, *conditions: ColumnElement[bool]) -> None:
    if session.scalars(delete(VoteRow).where(*conditions).returning(VoteRow.id)).all():
        mark_changed(session, "votes")
