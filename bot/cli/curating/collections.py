"""`threadqa collections`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.curating.shared import Owners, channel_id, given, open_curator, owner_ids, print_table, say
from qa_core.errors import ThreadQAError

if TYPE_CHECKING:
    from qa_core.store.knowledge import CollectionRow

app = typer.Typer()

Name = Annotated[str, typer.Argument(help="The collection's name.")]
OnlyIn = Annotated[list[str] | None, typer.Option(help="Restrict it to this channel id; repeat for more.")]
Guests = Annotated[bool | None, typer.Option("--guests/--no-guests", help="Answer guests and other organisations.")]


@app.command("list")
def list_() -> None:
    """List the collections, their sizes and their readers."""
    from qa_core.curation.collections import list_collections

    with open_curator() as curator, curator.kb.database.read() as session:
        rows = [
            (row.name, entries, documents, _readers(row), " ".join(row.owners))
            for row, entries, documents in list_collections(curator, session)
        ]
    empty = "There are no collections yet. `threadqa import` makes the first."
    print_table(("Name", "Entries", "Documents", "Answers", "Owners"), rows, empty)


@app.command()
def add(name: Name, only_in: OnlyIn = None, guests: Guests = None, owners: Owners = None) -> None:
    """Add an empty collection. Restrict it before importing anything confidential."""
    from qa_core.curation.collections import add_collection

    with open_curator() as curator, curator.kb.database.write() as session:
        row = add_collection(session, name, **_audience(only_in, guests, owners))
    say(f"Added {row.name}. It answers {_readers(row)}.")


@app.command("set")
def set_(
    name: Name,
    only_in: OnlyIn = None,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="Lift the restriction to channels.")] = False,
    guests: Guests = None,
    owners: Owners = None,
) -> None:
    """Change who may read a collection, and who owns it."""
    from qa_core.curation.collections import update_collection

    if everywhere and only_in:
        raise ThreadQAError("--everywhere and --only-in contradict each other. Give one of them.")
    audience = _audience(only_in, guests, owners) | ({"restricted": False, "channels": []} if everywhere else {})
    with open_curator() as curator, curator.kb.database.write() as session:
        row = update_collection(curator, session, name, **audience)
    say(f"{row.name} answers {_readers(row)}. Owners: {' '.join(row.owners) or 'none'}.")


def _audience(only_in: list[str] | None, guests: bool | None, owners: list[str] | None) -> Any:
    restriction = {"restricted": True, "channels": list(map(channel_id, only_in))} if only_in else {}
    return given(open_to_guests=guests, owners=owner_ids(owners), **restriction)


def _readers(row: "CollectionRow") -> str:
    people = "members and guests" if row.open_to_guests else "full members"
    if not row.restricted:
        return f"all {people}"
    return f"{people} of {' '.join(row.channels)}" if row.channels else "nobody until it is given channels"
