"""What the curating commands have in common."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Column, Table

from bot.cli.common import console, open_knowledge_base
from qa_core.errors import ThreadQAError

if TYPE_CHECKING:
    from qa_core.curation.curator import Curator

Owners = Annotated[
    list[str] | None,
    typer.Option("--owner", help="Slack id of a person or group to tag; repeat for more, or give '' for nobody."),
]


@contextmanager
def open_curator() -> Iterator["Curator"]:
    from qa_core.curation.curator import Curator

    with open_knowledge_base() as kb:
        yield Curator(kb, "command line")


def given(**options: Any) -> Any:
    return {name: value for name, value in options.items() if value is not None}


def channel_id(typed: str) -> str:
    if not re.fullmatch(r"[CG][A-Z0-9]+", typed):
        raise ThreadQAError(f"{typed!r} is not a channel id, such as C0123ABCD. Copy it from the channel's About tab.")
    return typed


def owner_ids(typed: list[str] | None) -> list[str] | None:
    if typed is None:
        return None
    for owner in filter(None, typed):
        if not re.fullmatch(r"[UWS][A-Z0-9]+", owner):
            raise ThreadQAError(f"{owner!r} is not a Slack id, such as U0123ABCD. Use Copy member ID in their profile.")
    return list(dict.fromkeys(filter(None, typed)))


def say(text: str) -> None:
    console.print(_printable(text), soft_wrap=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """The first column is an id, which stays in one piece so that it can be copied."""
    first, *others = headers
    columns = [Column(first, no_wrap=True), *(Column(header, overflow="fold") for header in others)]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(_printable(str(cell)) for cell in row))
    console.print(table if table.row_count else empty)


def _printable(text: str) -> str:
    """A colleague's text must not send escape sequences to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
