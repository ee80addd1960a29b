from sqlalchemy import delete

from bot.slack.asking.replies import ReplyRow
from bot.slack.delivery.jobs import JobRow
from qa_core.store.database import Database
from qa_core.store.privacy import Forgotten, forget_user


def forget_person(database: Database, user: str) -> Forgotten:
    """From the engine's tables and from Slack's, together."""
    with database.write() as session:
        session.execute(delete(JobRow).where(JobRow.user == user))
        session.execute(delete(ReplyRow).where(ReplyRow.user == user))
        forgotten = forget_user(session, user)
    database.scrub()
    return forgotten
