"""How each kind of thing is shown in a list: its words, a line of details, and its buttons."""

from bot.slack.text.blocks import Block, actions, escape, mention, section, shorten
from bot.slack.upkeep.channel_settings import MODES
from bot.slack.upkeep.entry_actions import flag_id
from bot.slack.upkeep.uploads import file_name
from bot.slack.upkeep.views import EXCERPT, button, change_made, counted, day, details, quoted, readers_of, sizes
from qa_core.curation.channels import ChannelRow
from qa_core.curation.collections import Contents
from qa_core.curation.drafts import DraftRow
from qa_core.curation.history import RevisionRow
from qa_core.ingest.sources import SourceInfo
from qa_core.learning.gaps import Gap
from qa_core.learning.insights import VotedAnswer
from qa_core.store.knowledge import EntryRow

Row = list[Block]

# They travel in a button, which holds 2,000 characters; JSON may double each.
_GAP_QUESTIONS, _GAP_QUESTION = 4, 240


def entry(row: EntryRow) -> Row:
    return _entry(row, button("History", "history", row.id), button("Delete", "delete", row.id, style="danger"))


def due(row: EntryRow) -> Row:
    return _entry(row, button("Still correct", "renew", row.id))


def flagged(answer: VotedAnswer) -> Row:
    edit = [button("Edit", "edit", answer.entry_id)] if answer.entry_id else []
    remedy = not answer.entry_id and f"to correct it, update {escape(answer.source)}"
    return [
        quoted(answer.title, answer.text),
        details(escape(answer.collection), counted(answer.outdated, "flag"), day(answer.last_voted), remedy),
        actions(*edit, button("Still correct", "dismiss_flags", flag_id(answer))),
    ]


def gap(found: Gap) -> Row:
    typical, *others = (shorten(question, _GAP_QUESTION) for question in found.questions[:_GAP_QUESTIONS])
    return [
        quoted(typical, "\n".join(others)),
        details(f"asked {counted(found.count, 'time')}", f"last on {day(found.last_asked)}"),
        actions(button("Write an answer", "write_answer", "\n".join([typical, *others]), style="primary")),
    ]


def change(row: EntryRow, revision: RevisionRow) -> Row:
    buttons = actions(button("Undo", "undo", [row.id, revision.id]), button("History", "history", row.id))
    facts = details(escape(row.collection), change_made(revision), bool(row.removed_at) and "not in use")
    return [quoted(row.questions[0]), facts, buttons]


def draft(row: DraftRow) -> Row:
    body = f"Another way to ask: {row.entry.questions[0]}" if row.entry else row.answer
    # Nobody should publish words that they have not seen.
    shown_whole = max(len(row.question), len(body)) <= EXCERPT
    buttons = actions(
        *([button("Publish", "approve", row.id, style="primary")] if shown_whole else []),
        button("Review", "review", row.id),
        button("Reject", "reject", row.id, confirm="The suggestion will be erased."),
    )
    author = row.author and f"from {mention(row.author)}"
    return [quoted(row.question, body), details(escape(row.collection), author, day(row.created_at)), buttons]


def file(source: SourceInfo) -> Row:
    warning = "The bot will stop using all that came from this file, including entries that were edited since."
    return [
        quoted(file_name(source)),
        details(escape(source.collection), sizes(source.entries, source.documents), day(source.imported_at)),
        actions(button("Remove", "remove_source", source.id, style="danger", confirm=warning)),
    ]


def channel(row: ChannelRow) -> Row:
    return [
        section(f"<#{row.id}>") | {"accessory": button("Settings", "channel", row.id)},
        details(MODES[row.mode], *row.switched_on, _owners(row.owners)),
    ]


def collection(contents: Contents) -> Row:
    row = contents.collection
    return [
        quoted(row.name),
        details(sizes(contents.entries, contents.documents), readers_of(row), _owners(row.owners)),
        actions(button("Settings", "collection", row.name)),
    ]


def _entry(row: EntryRow, *buttons: Block) -> Row:
    facts = details(
        escape(row.collection),
        len(row.questions) > 1 and counted(len(row.questions), "phrasing"),
        row.always_person and "always a person",
        _owners([row.owner] if row.owner else []),
        f"review by {day(row.review_by)}" if row.review_by else None,
    )
    return [quoted(row.questions[0], row.answer), facts, actions(button("Edit", "edit", row.id), *buttons)]


def _owners(owners: list[str]) -> str:
    return "owned by " + ", ".join(map(mention, owners)) if owners else ""
