"""What the standing votes teach."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from qa_core.content import digest
from qa_core.faq.phrasings import Lesson
from qa_core.search.query import Target
from qa_core.store.conversations import VoteRow
from qa_core.store.knowledge import EntryRow


def current_lessons(session: Session) -> list[Lesson]:
    voted = select(EntryRow.id, EntryRow.answer).where(EntryRow.id.in_(select(VoteRow.entry_id)))
    versions = {key: digest(answer) for key, answer in session.execute(voted)}
    columns = (VoteRow.entry_id, VoteRow.passage_id, VoteRow.question, VoteRow.user, VoteRow.verdict, VoteRow.version)
    lessons = {}
    for entry, passage, question, user, verdict, version in session.execute(select(*columns).order_by(VoteRow.id)):
        rewritten = entry and versions[entry] != version
        if question and (entry or passage) and (verdict == "up" or (verdict == "down" and not rewritten)):
            target = Target("entry", entry) if entry else Target("passage", passage)
            lessons[target, question.casefold(), user] = Lesson(target, question, user, verdict == "up")
    return list(lessons.values())
