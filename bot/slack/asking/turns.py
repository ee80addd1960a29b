"""What the bot needs to know about stored turns, beyond the knowledge base's own methods."""

from sqlalchemy import exists, select, update

from qa_core.content import digest
from qa_core.reply import Candidate
from qa_core.store.conversations import TurnRow, VoteRow
from qa_core.store.database import Database
from qa_core.store.knowledge import DocumentRow, EntryRow, PassageRow


def update_turn(database: Database, answer_id: str, **values: object) -> None:
    with database.write() as session:
        session.execute(update(TurnRow).where(TurnRow.id == answer_id).values(**values))


def has_voted(database: Database, answer_id: str, user: str, rank: int) -> bool:
    with database.read() as session:
        vote = (VoteRow.turn_id == answer_id, VoteRow.user == user, VoteRow.rank == rank)
        return bool(session.scalar(select(exists().where(*vote))))


def is_current(database: Database, candidate: Candidate) -> bool:
    """A turn keeps a copy of its candidates, which may since have been edited, moved or removed."""
    with database.read() as session:
        source: EntryRow | DocumentRow | None
        if candidate.entry_id is None:
            source = session.scalar(select(DocumentRow).join(PassageRow).where(PassageRow.id == candidate.passage_id))
        elif (source := session.get(EntryRow, candidate.entry_id)) and digest(source.answer) != candidate.version:
            return False
        return source is not None and source.removed_at is None and source.collection == candidate.collection
