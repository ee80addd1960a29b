"""`threadqa doctor`."""

import typer
from rich.text import Text

from bot.cli.common import console, progress_bars

app = typer.Typer()

_STYLES = {"ok": "green", "warning": "yellow", "problem": "bold red", "skipped": "dim"}


@app.command()
def doctor() -> None:
    """Check the database, the models and the Slack app, and say how to fix what is wrong."""
    from bot.doctor import examine

    healthy = True
    with progress_bars() as progress:
        for topic, status, text in examine(progress):
            console.print(Text.assemble((f"{status:8}", _STYLES[status]), f"{topic}: {text}"), soft_wrap=True)
            healthy &= status != "problem"
    if not healthy:
        raise typer.Exit(1)
