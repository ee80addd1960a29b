"""The one form for writing, suggesting, reviewing and editing an entry."""

from collections.abc import Sequence
from typing import TypedDict

from bot.slack.text.blocks import Block, context
from bot.slack.upkeep import inputs
from bot.slack.upkeep.editors import MEMBER_ID
from bot.slack.upkeep.views import View, form, quoted, readers_of
from bot.slack.upkeep.visits import Visit
from qa_core.curation.collections import list_collections
from qa_core.curation.entries import Changes
from qa_core.errors import ThreadQAError
from qa_core.store.knowledge import CollectionRow, EntryRow

AS_NEW = "new"


class Subject(TypedDict, total=False):
    """What the form is about. It travels with the form, so it holds no text."""

    entry: int
    seen: str  # the entry's version
    draft: int
    private_channel: str  # where the text comes from
    restricted: str  # the collection that the text is in
    similar: list[int]  # the entries that the person has been shown


def entry_form(
    visit: Visit, subject: Subject, values: Changes, similar: Sequence[EntryRow] = (), above: Sequence[Block] = ()
) -> View:
    parts = [*above, *_question_and_similar(visit, values.get("questions", ()), similar)]
    parts += inputs.long_text(
        "answer", "Answer", values.get("answer", ""), hint="Markdown works.", optional=bool(similar)
    )
    parts.append(collection_menu(visit, values.get("collection")))
    if "private_channel" in subject or "restricted" in subject:
        place = "a private conversation" if "private_channel" in subject else "a restricted collection"
        hint = "Needed only if the collection that you choose has more readers."
        sharing = {"wider": "Share it with everyone who can read the chosen collection"}
        parts.append(inputs.ticks("sharing", f"🔒 This text is from {place}", sharing, (), hint=hint))
    parts += _care(values) if visit.is_editor else [context("An editor will review this before the bot uses it.")]
    subject = subject | {"similar": [row.id for row in similar]}
    if "entry" in subject:
        return form("Edit FAQ entry", parts, submit="Save", route="save_edit", value=subject)
    submit = "Publish" if visit.is_editor else "Suggest"
    return form(
        "Review suggestion" if "draft" in subject else "Save as FAQ",
        parts,
        submit=submit,
        route="save_new",
        value=subject,
    )


def values_sent(visit: Visit, owner_before: str | None = None) -> Changes:
    sent = visit.form
    owners = sent.people("owner", [owner_before] if owner_before else [])
    return Changes(
        questions=sent.text("questions").splitlines(),
        answer=sent.text("answer"),
        collection=sent.choice("collection"),
        always_person=bool(sent.ticked("always_person")),
        owner=owners[0] if owners else None,
        review_by=sent.day("review_by"),
    )


def collection_menu(visit: Visit, chosen: str | None) -> Block:
    labels = {row.name: f"{row.name} ({readers_of(row)})" for row in writable_collections(visit)}
    return inputs.menu("collection", "Collection", labels, chosen)


def writable_collections(visit: Visit) -> list[CollectionRow]:
    with visit.read() as session:
        rows = [contents.collection for contents in list_collections(visit.curator, session)]
    if not rows:
        raise ThreadQAError("No collection is open to you, so there is nowhere to save this. Ask an editor for help.")
    return rows


def _question_and_similar(visit: Visit, questions: Sequence[str], similar: Sequence[EntryRow]) -> list[Block]:
    if visit.is_editor:
        parts = list(inputs.long_text("questions", "Question", "\n".join(questions), hint="One phrasing a line."))
    else:
        parts = [inputs.line("questions", "Question", " ".join(questions))]
    if not similar:
        return parts
    parts.append(context("⚠️ *The FAQ may already answer this:*"))
    parts += [quoted(row.questions[0], row.answer) for row in similar]
    choices = {str(row.id): f"Add my question to: {row.questions[0]}" for row in similar}
    choices[AS_NEW] = "It is a different question: save a new entry"
    return [*parts, inputs.one_of(choice_field([row.id for row in similar]), "What now?", choices, None)]


def choice_field(similar: Sequence[int]) -> str:
    """Named after its options, so that Slack does not keep an answer given to other ones."""
    return "-".join(["similar", *map(str, similar)])


def _care(values: Changes) -> list[Block]:
    owner, label = values.get("owner"), {"on": "Always send the asker on to a person"}
    unshown = owner and not MEMBER_ID.fullmatch(owner)
    hint = f"Now {owner}, unless you choose someone." if owner and unshown else "The contact for this entry."
    return [
        inputs.ticks("always_person", "Sensitive", label, ["on"] if values.get("always_person") else []),
        inputs.people("owner", "Owner", [owner] if owner else [], most=1, hint=hint),
        inputs.calendar("review_by", "Review by", values.get("review_by")),
    ]
