"""The lists in an editor's App Home. Each holds only what that editor may read."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from bot.slack.text.blocks import actions, context
from bot.slack.upkeep import rows
from bot.slack.upkeep.channel_settings import visible_channels
from bot.slack.upkeep.rows import Row
from bot.slack.upkeep.uploads import uploaded_sources
from bot.slack.upkeep.views import button, counted
from bot.slack.upkeep.visits import Visit
from qa_core.curation import finding, freshness
from qa_core.curation.channels import channel_settings
from qa_core.curation.collections import list_collections
from qa_core.curation.review import pending_drafts
from qa_core.learning import insights
from qa_core.learning.gaps import unanswered
from qa_core.learning.visibility import View
from qa_core.store.base import now

RECENT_CHANGES = 100
GAP_DAYS, MOST_GAPS = 30, 40


class Worklist(NamedTuple):
    title: str
    items: Sequence[Any]
    row: Callable[[Any], Row]
    when_empty: str
    footer: Sequence[dict[str, Any]] = ()


def figures(visit: Visit) -> str:
    with visit.read() as session:
        week = insights.figures(session, View(visit.curator.collections, since=now() - timedelta(days=7)))
    if not week.asked:
        return "Nobody has asked anything."
    outcomes = f"{week.answered:,} answered, {week.suggested:,} with suggestions, {week.missed:,} missed"
    votes = f"{week.helpful:,} found helpful, {week.unhelpful:,} not"
    return f"*{counted(week.asked, 'question')}*: {outcomes}.\nReplies with votes: {votes}."


def gaps(visit: Visit) -> Worklist:
    view = View(visit.curator.collections, since=now() - timedelta(days=GAP_DAYS))
    found = unanswered(visit.services.kb, view, MOST_GAPS)
    return Worklist("Unanswered", found, rows.gap, f"Nothing in public channels in the last {GAP_DAYS} days.")


def flagged(visit: Visit) -> Worklist:
    return Worklist("Flagged out of date", freshness.flagged(visit.curator), rows.flagged, "Nothing is flagged.")


def entries(visit: Visit, search: str) -> Worklist:
    found = finding.list_entries(visit.curator)
    if search:
        return Worklist("Found", finding.search_entries(visit.curator, search, found), rows.entry, "No entry matches.")
    return Worklist("FAQ", found, rows.entry, "There are no entries yet. Write one, or send me a file.")


def drafts(visit: Visit) -> Worklist:
    with visit.read() as session:
        return Worklist("Waiting for review", pending_drafts(visit.curator, session), rows.draft, "No suggestions.")


def due(visit: Visit) -> Worklist:
    return Worklist("Due for review", finding.due_for_review(visit.curator), rows.due, "Nothing is due.")


def changes(visit: Visit) -> Worklist:
    changed = finding.recently_changed(visit.curator, RECENT_CHANGES)
    return Worklist("Recent changes", changed, lambda pair: rows.change(*pair), "Nobody has changed an entry yet.")


def files(visit: Visit) -> Worklist:
    how = context("To add or update one, send it to me in the Messages tab.")
    return Worklist("Files sent to me", uploaded_sources(visit), rows.file, "None yet.", [how])


def channels(visit: Visit) -> Worklist:
    ids = visible_channels(visit)
    with visit.read() as session:
        settings = [channel_settings(session, id) for id in ids]
    how = context("To add a channel, type /invite and my name there.")
    return Worklist("Channels", settings, rows.channel, "I am in no channel yet.", [how])


def collections(visit: Visit) -> Worklist:
    with visit.read() as session:
        found = list_collections(visit.curator, session)
    return Worklist(
        "Collections", found, rows.collection, "None yet.", [actions(button("New collection", "collection"))]
    )


ON_OVERVIEW = ("gaps", "drafts", "flagged", "due", "changes")
NAMED = {listing.__name__: listing for listing in (gaps, drafts, flagged, due, changes, files, channels, collections)}
