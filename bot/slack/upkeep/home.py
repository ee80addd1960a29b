"""App Home: how to ask for everyone, and the work that waits for editors."""

import json
from typing import NamedTuple, Self

from bot.slack.text.blocks import SECTION_LIMIT, Block, actions, context, escape_within, mention, section, shorten
from bot.slack.upkeep import inputs, worklists
from bot.slack.upkeep.views import PREFIX, View, button, header, notice, paragraph, quoted, sizes
from bot.slack.upkeep.visits import Visit
from bot.slack.upkeep.worklists import Worklist
from qa_core.curation.collections import list_collections
from qa_core.curation.finding import example_questions

# A view holds 100 blocks, and a row takes up to three.
OVERVIEW_ROWS, PAGE_ROWS = 4, 20
_LONGEST_SEARCH = 100
_SHOWN_COLLECTIONS = 20
_EXAMPLES, _LONGEST_EXAMPLE = 5, 150
_DIVIDER = {"type": "divider"}


class Page(NamedTuple):
    name: str = "overview"
    start: int = 0
    search: str = ""

    @classmethod
    def of_search(cls, typed: str | None) -> Self:
        return cls("entries", 0, (typed or "").strip()[:_LONGEST_SEARCH])


def home_view(visit: Visit, page: Page, said: str | None) -> View:
    parts = [notice(said)] if said else []
    if not visit.is_editor:
        parts += _welcome(visit)
    elif page.name == "overview":
        parts += [*_toolbar(page), *_overview(visit), _DIVIDER, *_welcome(visit)]
    else:
        worklist = (
            worklists.entries(visit, page.search) if page.name == "entries" else worklists.NAMED[page.name](visit)
        )
        parts += [*_toolbar(page), *_paged(worklist, page)]
    return {"type": "home", "blocks": parts, "private_metadata": json.dumps({"page": page})}


def _welcome(visit: Visit) -> list[Block]:
    ways = (
        "• Send me a message, in the Messages tab above.\n"
        f"• Mention {mention(visit.services.identity.user_id)} in a channel, and ask follow-ups in the thread.\n"
        f"• Type `{visit.services.settings.command}` and your question anywhere, for a reply that only you see."
    )
    with visit.read() as session:
        known = [
            f"• {escape_within(row.name, 80)}: {sizes(entries, documents)}"
            for row, entries, documents in list_collections(visit.curator, session)
            if entries or documents
        ]
    rest = [f"and {len(known) - _SHOWN_COLLECTIONS} more"] if len(known) > _SHOWN_COLLECTIONS else []
    examples = [shorten(question, _LONGEST_EXAMPLE) for question in example_questions(visit.curator, _EXAMPLES)]
    return [
        header("How to ask"),
        section(ways),
        context("Did a colleague answer what I could not? Choose *Save as FAQ* in that message's menu."),
        header("What I know"),
        section("\n".join(known[:_SHOWN_COLLECTIONS] + rest) or "Nothing that is open to you yet."),
        *([quoted("For example", "\n".join(examples), SECTION_LIMIT)] if examples else []),
    ]


def _toolbar(page: Page) -> list[Block]:
    pages = {
        "Overview": "overview",
        "FAQ": "entries",
        "Files": "files",
        "Channels": "channels",
        "Collections": "collections",
    }
    tabs = [
        button(label, "page", Page(name), style="primary" if name == page.name else None)
        for label, name in pages.items()
    ]
    search = inputs.line(f"{PREFIX}search", "Search the FAQ", page.search, optional=True)
    return [actions(*tabs, button("New entry", "new_entry")), search | {"dispatch_action": True}]


def _overview(visit: Visit) -> list[Block]:
    parts = [header("The last seven days"), section(worklists.figures(visit))]
    for name in worklists.ON_OVERVIEW:
        worklist = worklists.NAMED[name](visit)
        parts += _rows(worklist, 0, OVERVIEW_ROWS)
        if len(worklist.items) > OVERVIEW_ROWS:
            parts.append(actions(button(f"Show all {len(worklist.items):,}", "page", Page(name))))
    return parts


def _paged(worklist: Worklist, page: Page) -> list[Block]:
    """A list may have shrunk since the page was chosen."""
    start = min(page.start, max(len(worklist.items) - 1, 0) // PAGE_ROWS * PAGE_ROWS)
    steps = {"Previous": start - PAGE_ROWS, "Next": start + PAGE_ROWS}
    buttons = [
        button(label, "page", page._replace(start=to)) for label, to in steps.items() if 0 <= to < len(worklist.items)
    ]
    return [*_rows(worklist, start, PAGE_ROWS), *worklist.footer, *([actions(*buttons)] if buttons else [])]


def _rows(worklist: Worklist, start: int, count: int) -> list[Block]:
    rows = [part for item in worklist.items[start : start + count] for part in worklist.row(item)]
    title = f"{worklist.title} ({len(worklist.items):,})" if rows else worklist.title
    return [header(title), *(rows or [paragraph(worklist.when_empty)])]
