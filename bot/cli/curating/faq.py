"""`threadqa faq`: entries and their history."""

import sys
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.curating.shared import given, open_curator, print_table, say
from qa_core.content import DEFAULT_COLLECTION
from qa_core.errors import ThreadQAError

if TYPE_CHECKING:
    from qa_core.store.knowledge import EntryRow

app = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID", help="The entry's id, as `faq list` shows it.")]
Owner = Annotated[str | None, typer.Option(help="Whom to contact about it: a Slack id or a name; '' for nobody.")]
ReviewBy = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="When to check it again; '' for never.")]
AlwaysPerson = Annotated[
    bool | None, typer.Option("--always-person/--not-always-person", help="Always send the asker on to a person.")
]
ANSWER_HELP = "In Markdown; - reads it from standard input."


@app.command("list")
def list_(
    search: Annotated[str | None, typer.Argument(help="Words or a question to look for.")] = None,
    collection: Annotated[str | None, typer.Option(help="Only this collection.")] = None,
    due: Annotated[bool, typer.Option("--due", help="Only entries due for review.")] = False,
    deleted: Annotated[bool, typer.Option("--deleted", help="Deleted entries, which `undo` brings back.")] = False,
) -> None:
    """List or search the entries."""
    from qa_core.curation import finding

    with open_curator() as curator:
        curator = curator.narrowed_to(collection) if collection else curator
        rows = finding.due_for_review(curator) if due else finding.list_entries(curator, removed=deleted)
        rows = finding.search_entries(curator, search, rows) if search else rows
    listed = [(row.key, row.collection, row.questions[0], row.review_by or "") for row in rows]
    print_table(("Id", "Collection", "Question", "Review by"), listed, "No entries found.")


@app.command()
def show(name: Id) -> None:
    """Print an entry."""
    from qa_core.curation.finding import entry_named

    with open_curator() as curator:
        _print_entry(entry_named(curator, name))


@app.command()
def add(
    questions: Annotated[list[str], typer.Option("--question", "-q", help="Repeat for more phrasings.")],
    answer: Annotated[str, typer.Option("--answer", "-a", help=ANSWER_HELP)],
    collection: Annotated[str, typer.Option(help="An existing collection.")] = DEFAULT_COLLECTION,
    key: Annotated[str | None, typer.Option("--id", help="By default, a new one is made up.")] = None,
    always_person: AlwaysPerson = None,
    owner: Owner = None,
    review_by: ReviewBy = None,
    force: Annotated[bool, typer.Option("--force", help="Add it even if a similar entry exists.")] = False,
) -> None:
    """Add an entry."""
    from qa_core.curation.entries import add_entry
    from qa_core.curation.finding import near_duplicates

    fields = _changes(answer, owner, review_by, questions=questions, collection=collection, always_person=always_person)
    with open_curator() as curator:
        if not force and (similar := near_duplicates(curator, questions[0], collection)):
            raise ThreadQAError(
                f"The entry {similar[0].key!r} already answers {similar[0].questions[0]!r}. Add your phrasing to it "
                "with `threadqa faq edit ID --add-question`, or repeat with --force."
            )
        with curator.kb.database.write() as session:
            row = add_entry(curator, session, key, **fields)
    say(f"Added {row.key} to {row.collection}.")


@app.command()
def edit(
    name: Id,
    questions: Annotated[list[str] | None, typer.Option("--question", "-q", help="Replace all phrasings.")] = None,
    more: Annotated[list[str] | None, typer.Option("--add-question", help="Add a phrasing.")] = None,
    answer: Annotated[str | None, typer.Option("--answer", "-a", help=ANSWER_HELP)] = None,
    collection: Annotated[str | None, typer.Option(help="Move it to this collection.")] = None,
    always_person: AlwaysPerson = None,
    owner: Owner = None,
    review_by: ReviewBy = None,
) -> None:
    """Change an entry. Imports leave it alone from then on."""
    from qa_core.curation.entries import edit_entry, version_of
    from qa_core.curation.finding import entry_named

    changes = _changes(answer, owner, review_by, collection=collection, always_person=always_person)
    if not (changes or questions or more):
        raise ThreadQAError("Nothing to change. Give an option such as --answer; --help lists them.")
    with open_curator() as curator:
        row = entry_named(curator, name)
        changes["questions"] = [*(questions or row.questions), *(more or ())]
        with curator.kb.database.write() as session:
            _print_entry(edit_entry(curator, session, row.id, version_of(row), **changes))


@app.command()
def delete(name: Id) -> None:
    """Delete an entry; `undo` brings it back."""
    from qa_core.curation.entries import delete_entry
    from qa_core.curation.finding import entry_named

    with open_curator() as curator:
        row = entry_named(curator, name)
        with curator.kb.database.write() as session:
            delete_entry(curator, session, row.id)
    say(f"Deleted {row.key}. `threadqa faq undo` with the same id brings it back.")


@app.command()
def history(name: Id) -> None:
    """List the changes to an entry, newest first, with what it said before each."""
    from qa_core.curation import entries, finding

    with open_curator() as curator, curator.kb.database.read() as session:
        revisions = entries.history(curator, session, finding.entry_named(curator, name).id)
    rows = [
        (change.id, f"{change.created_at:%Y-%m-%d %H:%M}", f"{change.action} by {change.editor}", change.old_answer)
        for change in revisions
    ]
    print_table(("Change", "When (UTC)", "What", "Answer before"), rows, "Nobody has changed it since it was imported.")


@app.command()
def undo(
    name: Id,
    change: Annotated[int | None, typer.Option(help="Go back to before this change; by default the last.")] = None,
) -> None:
    """Take back a change. An undo can be undone too."""
    from qa_core.curation import entries, finding

    with open_curator() as curator:
        row = finding.entry_named(curator, name)
        with curator.kb.database.write() as session:
            _print_entry(entries.undo(curator, session, row.id, change))


def _changes(answer: str | None, owner: str | None, review_by: str | None, **others: object) -> Any:
    changes = given(answer=sys.stdin.read() if answer == "-" else answer, **others)
    if owner is not None:
        changes["owner"] = owner.strip() or None
    if review_by is not None:
        try:
            changes["review_by"] = date.fromisoformat(review_by) if review_by else None
        except ValueError:
            raise ThreadQAError(f"{review_by!r} is not a date. Write it as YYYY-MM-DD.") from None
    return changes


def _print_entry(row: "EntryRow") -> None:
    notes = [
        f"{row.key} in {row.collection}",
        row.removed_at and "deleted",
        row.always_person and "always a person",
        row.owner and f"owner {row.owner}",
        row.review_by and f"review by {row.review_by}",
    ]
    say(", ".join(note for note in notes if note))
    for question in row.questions:
        say(f"Q: {question}")
    say(f"A: {row.answer}")
