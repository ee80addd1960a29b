"""Backing up, restoring and erasing."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import console, open_knowledge_base, progress_bars

app = typer.Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The file to make, such as threadqa.db.gz.")]) -> None:
    """Save the whole database to a file. The bot may go on running."""
    from qa_core.store.backup import back_up

    with open_knowledge_base() as kb:
        rows = back_up(kb.database, file, kb.progress)
    console.print(f"Saved {rows:,} rows to {file}.", soft_wrap=True)


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file made by `threadqa backup`.")]) -> None:
    """Load a backup into an empty database, SQLite or PostgreSQL."""
    from qa_core import Settings
    from qa_core.store import backup

    with progress_bars() as progress:
        rows = backup.restore(file, Settings(), progress)
    console.print(f"Restored {rows:,} rows from {file}.", soft_wrap=True)


@app.command()
def forget(user: Annotated[str, typer.Argument(help="A Slack member id, such as U012AB3CD.")]) -> None:
    """Erase a person's questions, votes and drafts, and retire the models trained on them."""
    from bot.operations.forgetting import forget_person

    with open_knowledge_base() as kb:
        gone = forget_person(kb.database, user)
    if gone.turns or gone.votes or gone.drafts or gone.edits or gone.models:
        console.print(f"Erased questions: {gone.turns}, votes: {gone.votes}, drafts: {gone.drafts}.")
        console.print(f"Edits made anonymous: {gone.edits}. Models retired: {gone.models}.")
    else:
        console.print(f"Found nothing by {user}.\nPeople are stored by id: in Slack, Profile > Copy member ID.")
    if gone.still_an_owner:
        console.print(f"{user} is still named as an owner of a collection, a channel or an entry.")


@app.command()
def expire() -> None:
    """Erase the text of old questions now. `serve` does this every hour."""
    from bot.operations.settings import OperationSettings
    from qa_core.store.privacy import expire_conversations

    days = OperationSettings().retention_days
    with open_knowledge_base() as kb:
        count = expire_conversations(kb.database, timedelta(days=days))
    console.print(f"Questions older than {days} days erased: {count:,}.")
