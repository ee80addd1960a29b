"""The `threadqa` command."""

import gc
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bot.cli import asking, comparing, curating, doctor, evaluate, importing, learning, operating, serving
from bot.cli.common import errors
from qa_core.errors import ThreadQAError


class PlainErrors(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        from sqlalchemy.exc import OperationalError

        try:
            return super().invoke(ctx)
        except ThreadQAError as error:
            errors.print(f"Error: {error}")
        except OperationalError as error:
            cause = str(error.orig).splitlines()[0]
            errors.print(f"Error: The database failed: {cause}. Check that it is running and has room, then try again.")
        raise typer.Exit(1)


app = typer.Typer(cls=PlainErrors, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for group in (asking, importing, serving, curating, evaluate, learning, comparing, doctor, operating):
    app.add_typer(group.app)


def print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"threadqa {version('threadqa')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[
        bool, typer.Option("--version", callback=print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Answer a team's questions in Slack, from its own FAQ and documents.

    Try `threadqa demo`. Then `import` your files, `ask` a question, and `serve` the bot.
    """


def main() -> None:
    # The indexes are millions of objects with no cycles, which the collector would walk again and again as they load.
    gc.set_threshold(50_000)
    app()
