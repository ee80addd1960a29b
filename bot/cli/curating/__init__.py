"""`threadqa faq`, `collections` and `channels`: what App Home does, from a terminal."""

import typer

from bot.cli.curating import channels, collections, faq, reviewing

app = typer.Typer()
faq.app.add_typer(reviewing.app)
app.add_typer(faq.app, name="faq", help="Find, change and review FAQ entries.", no_args_is_help=True)
app.add_typer(collections.app, name="collections", help="Say who may read what.", no_args_is_help=True)
app.add_typer(channels.app, name="channels", help="Say how the bot behaves in each channel.", no_args_is_help=True)
