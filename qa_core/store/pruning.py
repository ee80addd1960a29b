"""Deleting the vectors of text that is gone."""

from sqlalchemy import delete, select

from qa_core.faq.index import entry_passages
from qa_core.store.conversations import VoteRow
from qa_core.store.database import Database
from qa_core.store.knowledge import EntryRow, PassageRow
from qa_core.store.vectors import OF_TOKENS, VectorRow, batches, question_digest


def prune_vectors(database: Database) -> int:
    """Vectors that an import under way has made but not yet used may go too; they are made again when missed."""
    with database.read() as session:
        stored = set(session.scalars(select(VectorRow.digest)))
        used = set(session.scalars(select(PassageRow.text_digest)))
        used.update(map(question_digest, session.scalars(select(VoteRow.question))))
        for row in session.scalars(select(EntryRow)):
            used.update(map(question_digest, row.questions))
            used.update(passage.digest for passage in entry_passages(row.entry))
    unused = [key for key in stored if key.removesuffix(OF_TOKENS) not in used]
    for keys in batches(unused):
        with database.write_connection() as connection:
            connection.execute(delete(VectorRow).where(VectorRow.digest.in_(keys)))
    return len(unused)
