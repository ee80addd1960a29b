"""Running the bot in Slack."""

import json
import re
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from bot.cli.common import open_knowledge_base
from qa_core.errors import ThreadQAError

app = typer.Typer()

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


@app.command()
def serve() -> None:
    """Answer in Slack until stopped.

    Needs SLACK_BOT_TOKEN, and either SLACK_APP_TOKEN (Socket Mode) or SLACK_SIGNING_SECRET (HTTP on HOST and PORT).
    """
    from bot.operations import logs, metrics, schedule
    from bot.slack.server import Bot
    from bot.slack.settings import SlackSettings

    logs.configure_logging()
    with open_knowledge_base() as kb, _until_signalled() as signalled, Bot(kb, SlackSettings()) as bot:
        metrics.start_metrics(bot.services.queue.depth)
        kb.warm_up()
        stop_jobs = schedule.start_background_jobs(kb)
        try:
            bot.start_answering()
            # A signal that another thread takes does not wake this one, so it must never sleep for long.
            while not signalled:
                time.sleep(0.2)
        finally:
            stop_jobs.set()


@app.command()
def manifest(
    name: Annotated[str, typer.Option(help="What the bot is called in Slack.")] = "ThreadQA",
    url: Annotated[
        str | None, typer.Option(help="The bot's public https:// address, to use HTTP instead of Socket Mode.")
    ] = None,
) -> None:
    """Print the app manifest to paste at api.slack.com/apps."""
    from bot.slack.manifest import app_manifest
    from bot.slack.settings import SlackSettings

    if not 1 <= len(name.strip()) <= 35:
        raise ThreadQAError(f"The name {name!r} has {len(name.strip())} characters. Slack allows 1 to 35.")
    if url is not None and not re.fullmatch(r"https://[^\s/]+\S*", url):
        raise ThreadQAError(f"Slack only calls https:// addresses, not {url!r}. Leave --url out to use Socket Mode.")
    typer.echo(json.dumps(app_manifest(name.strip(), SlackSettings().command, url), indent=2))


@contextmanager
def _until_signalled() -> Iterator[list[int]]:
    """Unwinding drains the queue. Process managers often signal twice, which must not cut that short."""
    received: list[int] = []  # because an exception is dropped if it is raised in a finaliser

    def interrupt(taken: int, _: object) -> None:
        received.append(taken)
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    before = {number: signal.signal(number, interrupt) for number in _STOP_SIGNALS}
    try:
        yield received
    except KeyboardInterrupt:
        return
    finally:
        for number, handler in before.items():
            if signal.getsignal(number) is interrupt:
                signal.signal(number, handler)
