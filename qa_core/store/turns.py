"""Reading and writing turns and votes."""

from datetime import UTC, datetime
from typing import get_args

from sqlalchemy import ColumnElement, bindparam, delete, insert, select
from sqlalchemy.orm import Session

from qa_core.errors import ThreadQAError
from qa_core.reply import Reply, Verdict
from qa_core.store.changes import mark_changed
from qa_core.store.conversations import TurnRow, VoteRow, turn_values
from qa_core.store.database import Database
from qa_core.store.knowledge import EntryRow, PassageRow

MAX_ID_CHARACTERS = 500  # PostgreSQL cannot index much more

# Built once and run without a session: every question waits for these.
_BY_THREAD = (
    select(TurnRow.__table__)
    .where(TurnRow.thread == bindparam("thread"), TurnRow.created_at < bindparam("before"))
    .order_by(TurnRow.created_at.desc())
    .limit(bindparam("count"))
)
_INSERT = insert(TurnRow)
_END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)


def check_ids(**ids: str | None) -> None:
    for name, value in ids.items():
        if value and len(value) > MAX_ID_CHARACTERS:
            raise ThreadQAError(f"The {name} is too long. Use at most {MAX_ID_CHARACTERS} characters.")


def find_turn(database: Database, answer_id: str) -> TurnRow | None:
    return database.get(TurnRow, answer_id)


def save_turn(database: Database, reply: Reply, earlier: TurnRow | None, **where: str | bool | None) -> None:
    """A turn that replaces an `earlier` one keeps its place in the thread."""
    values = turn_values(reply) | where
    if earlier is None:
        with database.write_connection() as connection:
            connection.execute(_INSERT, values)
        return
    with database.write() as session:
        delete_turn(session, earlier.id)
        session.execute(_INSERT, values | {"created_at": earlier.created_at})


def thread_replies(database: Database, thread: str, count: int, before: TurnRow | None) -> list[Reply]:
    """The last few, oldest first."""
    wanted = {"thread": thread, "count": count, "before": before.created_at if before else _END_OF_TIME}
    with database.engine.connect() as connection:
        return [TurnRow(**row).reply for row in reversed(connection.execute(_BY_THREAD, wanted).mappings().all())]


def delete_turn(session: Session, answer_id: str) -> None:
    _delete_votes(session, VoteRow.turn_id == answer_id)
    session.execute(delete(TurnRow).where(TurnRow.id == answer_id))


def save_vote(session: Session, answer_id: str, user: str, verdict: Verdict, source: str | None, rank: int) -> None:
    check_ids(user=user)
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
