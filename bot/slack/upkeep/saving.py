"""What a sent entry form leads to."""

from sqlalchemy.orm import Session

from bot.slack.text.blocks import actions
from bot.slack.upkeep.entry_form import AS_NEW, Subject, choice_field, entry_form, values_sent
from bot.slack.upkeep.views import View, button, done, quoted, with_notice
from bot.slack.upkeep.visits import Visit
from qa_core.content import digest
from qa_core.curation import entries, review
from qa_core.curation.drafts import add_draft
from qa_core.curation.entries import Changes
from qa_core.curation.finding import near_duplicates
from qa_core.curation.wording import checked_answer, checked_questions
from qa_core.errors import ThreadQAError
from qa_core.store.knowledge import EntryRow


def save_new(visit: Visit) -> View:
    subject: Subject = visit.value
    values = values_sent(visit)
    values["questions"] = checked_questions(values["questions"])
    choice = visit.form.choice(choice_field(subject["similar"]))
    existing = int(choice) if choice not in ("", AS_NEW) else None
    if existing is None:
        similar = near_duplicates(visit.curator, values["questions"][0], values["collection"])
        if any(row.id not in subject["similar"] for row in similar):
            warning = "Not saved yet: there is a similar entry. Say what should happen, and send the form again."
            return with_notice(entry_form(visit, subject, values, similar), warning)
    with visit.write() as session:
        target = entries.get_entry(visit.curator, session, existing).collection if existing else values["collection"]
        _check_audience(visit, session, subject, target)
        if not visit.is_editor:
            _suggest(visit, session, values | {"collection": target}, existing)
            return done("Thank you. An editor will review it.")
        row = _publish(visit, session, subject, values, existing)
    return _saved("Added to the existing entry." if existing else "Published. The bot knows it from now on.", row)


def save_edit(visit: Visit) -> View:
    subject: Subject = visit.value
    with visit.write() as session:
        values = values_sent(visit, entries.get_entry(visit.curator, session, subject["entry"]).owner)
        _check_audience(visit, session, subject, values["collection"])
        row = entries.edit_entry(visit.curator, session, subject["entry"], subject["seen"], **values)
    return _saved("Saved.", row)


def _publish(visit: Visit, session: Session, subject: Subject, values: Changes, existing: int | None) -> EntryRow:
    if existing:
        if "draft" in subject:
            review.reject(visit.curator, session, subject["draft"])
        return entries.add_phrasings(visit.curator, session, existing, values["questions"])
    if "draft" in subject:
        return review.approve(visit.curator, session, subject["draft"], **values)
    return entries.add_entry(visit.curator, session, f"faq-{_form_id(visit)[:8]}", **values)


def _suggest(visit: Visit, session: Session, values: Changes, existing: int | None) -> None:
    add_draft(
        session,
        question=values["questions"][0],
        answer="" if existing else checked_answer(values["answer"]),
        collection=values["collection"],
        author=visit.user,
        origin=f"form:{_form_id(visit)}",
        entry_id=existing,
    )


def _form_id(visit: Visit) -> str:
    """The same however often the form is sent or its job is run, so that it is saved once."""
    return digest(visit.job.payload["form"]["id"])


def _check_audience(visit: Visit, session: Session, subject: Subject, collection: str) -> None:
    target = visit.curator.collection(session, collection)
    if "private_channel" in subject:
        channels = [subject["private_channel"]]
    elif "restricted" in subject:
        channels = visit.curator.collection(session, subject["restricted"]).channels
    else:
        return
    no_wider = target.restricted and set(target.channels) <= set(channels)
    if not no_wider and not visit.form.ticked("sharing"):
        raise ThreadQAError(
            f"Not saved: more people can read {collection!r} than can read this text now. "
            "Tick the box to share it with them, or choose another collection."
        )


def _saved(text: str, row: EntryRow) -> View:
    more = actions(button("Edit", "edit", row.id), button("History", "history", row.id))
    return done(text, quoted(row.questions[0], row.answer), more)
