"""The buttons beside an entry or a draft."""

from bot.slack.text.blocks import Block, actions, context, escape_within
from bot.slack.upkeep.entry_form import Subject, entry_form
from bot.slack.upkeep.views import View, button, change_made, done, header, modal, paragraph, quoted
from bot.slack.upkeep.visits import Visit
from qa_core.content import digest
from qa_core.curation import entries, freshness, review
from qa_core.curation.entries import Changes
from qa_core.curation.finding import near_duplicates
from qa_core.learning.insights import VotedAnswer
from qa_core.store.knowledge import EntryRow

SHOWN_REVISIONS = 20
_LONG_EXCERPT = 2_000


def edit_form(visit: Visit) -> View:
    with visit.read() as session:
        row = entries.get_entry(visit.curator, session, visit.value)
    subject = Subject(entry=row.id, seen=entries.version_of(row)) | _restriction(visit, row.collection)
    values = Changes(
        questions=row.questions,
        answer=row.answer,
        collection=row.collection,
        always_person=row.always_person,
        owner=row.owner,
        review_by=row.review_by,
    )
    origin = f"From {escape_within(row.file or 'a file', 200)}. Once you save a change, imports leave this entry alone."
    return entry_form(visit, subject, values, above=[context(origin)] if row.source_id and not row.edited_by else [])


def review_form(visit: Visit) -> View:
    with visit.read() as session:
        draft = review.get_draft(visit.curator, session, visit.value)
    subject = Subject(draft=draft.id) | _restriction(visit, draft.collection)
    values = Changes(questions=[draft.question], answer=draft.answer, collection=draft.collection)
    similar = [draft.entry] if draft.entry else near_duplicates(visit.curator, draft.question, draft.collection)
    return entry_form(visit, subject, values, similar)


def show_history(visit: Visit) -> View:
    with visit.read() as session:
        row = entries.get_entry(visit.curator, session, visit.value, removed_too=True)
        revisions = entries.history(visit.curator, session, row.id)
    parts = [header("Now"), _wording(row), header("Changes")]
    for revision in revisions[:SHOWN_REVISIONS]:
        before = revision.before
        parts.append(context(change_made(revision)))
        if not before["removed"]:
            parts.append(quoted("Before: " + " / ".join(before["questions"]), before["answer"], _LONG_EXCERPT))
        parts.append(actions(button("Go back to before this", "restore", [row.id, revision.id])))
    return modal("History", *parts, *([] if revisions else [paragraph("Nobody has changed it since it was imported.")]))


def restore(visit: Visit) -> View:
    with visit.write() as session:
        row = entries.undo(visit.curator, session, *visit.value)
    return done("Undone. This can be undone too.", _wording(row), actions(button("History", "history", row.id)))


def undo(visit: Visit) -> str:
    with visit.write() as session:
        row = entries.undo(visit.curator, session, *visit.value)
    return f"Undone: {row.questions[0]}"


def delete(visit: Visit) -> str:
    with visit.write() as session:
        row = entries.delete_entry(visit.curator, session, visit.value)
    return f"Deleted, and you can undo it under Recent changes: {row.questions[0]}"


def approve(visit: Visit) -> str:
    with visit.write() as session:
        row = review.approve(visit.curator, session, visit.value)
    return f"Published: {row.questions[0]}"


def reject(visit: Visit) -> str:
    with visit.write() as session:
        review.reject(visit.curator, session, visit.value)
    return "The suggestion is rejected."


def renew(visit: Visit) -> str:
    with visit.write() as session:
        row = freshness.renew(visit.curator, session, visit.value)
    return f"Confirmed, until {row.review_by}: {row.questions[0]}"


def dismiss_flags(visit: Visit) -> str:
    answers = [answer for answer in freshness.flagged(visit.curator) if flag_id(answer) == visit.value]
    with visit.write() as session:
        for answer in answers:
            freshness.dismiss_flags(session, answer)
    return "The flags are cleared."


def flag_id(answer: VotedAnswer) -> str:
    return digest(f"{answer.entry_id} {answer.text}")


def _restriction(visit: Visit, collection: str) -> Subject:
    with visit.read() as session:
        return Subject(restricted=collection) if visit.curator.collection(session, collection).restricted else Subject()


def _wording(row: EntryRow) -> Block:
    return quoted(" / ".join(row.questions), "(deleted)" if row.removed_at else row.answer, _LONG_EXCERPT)
