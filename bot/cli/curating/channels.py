"""`threadqa channels`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.curating.shared import Owners, channel_id, given, open_curator, owner_ids, print_table

if TYPE_CHECKING:
    from qa_core.curation.channels import ChannelRow

app = typer.Typer()


@app.command("list")
def list_() -> None:
    """List the channels that have settings of their own."""
    from qa_core.curation.channels import configured_channels

    with open_curator() as curator, curator.kb.database.read() as session:
        _print_channels(configured_channels(session))


@app.command("set")
def set_(
    channel: Annotated[str, typer.Argument(help="The channel's id, such as C0123ABCD.")],
    mode: Annotated[
        Literal["mention", "auto", "off"] | None,
        typer.Option(help="Answer when mentioned, also unasked when confident, or never."),
    ] = None,
    owners: Owners = None,
    tag_on_miss: Annotated[bool | None, typer.Option(help="Tag the owners whenever there is no answer.")] = None,
    workflows: Annotated[bool | None, typer.Option(help="Answer posts made by workflows.")] = None,
    guests: Annotated[bool | None, typer.Option(help="Answer in public even though guests can read along.")] = None,
) -> None:
    """Change how the bot behaves in a channel."""
    from qa_core.curation.channels import update_channel

    behaviour = given(
        mode=mode, owners=owner_ids(owners), tag_on_miss=tag_on_miss, answer_workflows=workflows, open_to_guests=guests
    )
    with open_curator() as curator, curator.kb.database.write() as session:
        row = update_channel(session, channel_id(channel), **behaviour)
    _print_channels([row])


def _print_channels(channels: Sequence["ChannelRow"]) -> None:
    rows = [(row.id, row.mode, " ".join(row.owners), ", ".join(row.switched_on)) for row in channels]
    print_table(("Channel", "Mode", "Owners", "Also"), rows, "Every channel has the default: answer when mentioned.")
