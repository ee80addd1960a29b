"""What the standing votes teach."""

from sqlalchemy import ColumnElement, or_, select, union
from sqlalchemy.orm import Session

from qa_core.content import digest
from qa_core.faq.phrasings import Lesson
from qa_core.search.query import Target
from qa_core.store.conversations import TurnRow, VoteRow
from qa_core.store.knowledge import EntryRow


def current_lessons(session: Session, turns: ColumnElement[bool] | None = None) -> list[Lesson]:
    """Oldest first; a person's last word on a question stands. `turns` limits them to some turns' votes."""
    voted = select(EntryRow.id, EntryRow.answer).where(EntryRow.id.in_(select(VoteRow.entry_id)))
    versions = {key: digest(answer) for key, answer in session.execute(voted)}
    votes = select(
        VoteRow.entry_id, VoteRow.passage_id, VoteRow.question, VoteRow.user, VoteRow.verdict, VoteRow.version
    ).where(VoteRow.question != "", VoteRow.verdict != "outdated")
    if turns is not None:
        votes = votes.join(TurnRow).where(turns)
    lessons = {}
    for entry, passage, question, user, verdict, version in session.execute(votes.order_by(VoteRow.id)):
        rewritten = entry and versions.get(entry) != version
        if (key := entry or passage) and (verdict == "up" or not rewritten):
            target = Target("entry" if entry else "passage", key)
            lessons[target, question.casefold(), user] = Lesson(target, question, user, verdict == "up")
    return list(lessons.values())


def contributors(session: Session) -> set[str]:
    """Whoever voted, asked what was voted on, or may have lent words to it from the same thread."""
    voted = select(VoteRow.turn_id).where(VoteRow.question != "")
    threads = select(TurnRow.thread).where(TurnRow.id.in_(voted)).correlate(None)
    askers = select(TurnRow.user).where(or_(TurnRow.id.in_(voted), TurnRow.thread.in_(threads)))
    voters = select(VoteRow.user).where(VoteRow.question != "")
    return set(filter(None, session.scalars(union(askers, voters))))
