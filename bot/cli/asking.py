"""`ask`, `chat` and `demo`."""

import json
import sys
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import console, errors, open_knowledge_base
from bot.cli.replies import print_explanation, print_reply, reply_json
from qa_core import Settings, ThreadQAError

if TYPE_CHECKING:
    from qa_core import KnowledgeBase

app = typer.Typer()

EXAMPLE = Path(__file__).parents[1] / "example"
DEMO_THREAD = (
    "locked out, forgot my pasword",
    "How many weeks of parental leave does a birth parent get?",
    "and for contractors?",
    "Is there a gym discount?",
)

Collections = Annotated[
    list[str] | None,
    typer.Option("--collection", help="Search only this collection, even if it is restricted. Can be repeated."),
]


@app.command()
def ask(
    question: Annotated[str | None, typer.Argument(help="The question, in quotes.", show_default=False)] = None,
    thread: Annotated[str | None, typer.Option(help="Any id. Questions with the same id follow each other.")] = None,
    collections: Collections = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show each stage's candidates and time.")] = False,
    stream: Annotated[bool, typer.Option("--stream", help="Read questions and votes as JSON lines.")] = False,
) -> None:
    """Answer one question."""
    if stream == (question is not None):
        raise ThreadQAError('Give either a question, as in `threadqa ask "How do I get VPN access?"`, or --stream.')
    with open_knowledge_base() as knowledge:
        if question is None:
            from bot.cli.stream import answer_stream

            answer_stream(knowledge, sys.stdin.buffer, sys.stdout, collections, explain)
            return
        reply = knowledge.ask(question, thread=thread, collections=collections)
    if as_json:
        typer.echo(json.dumps(reply_json(reply, explain)))
        return
    print_reply(reply)
    if explain:
        print_explanation(reply)


@app.command()
def chat(collections: Collections = None) -> None:
    """Ask in one thread, with follow-ups and votes."""
    with open_knowledge_base() as knowledge:
        knowledge.warm_up()
        converse(knowledge, uuid.uuid4().hex, collections)


@app.command()
def demo() -> None:
    """Try an invented company's FAQ and handbook, in a throw-away database."""
    with (
        TemporaryDirectory() as home,
        open_knowledge_base(Settings().model_copy(update={"home": Path(home), "database_url": None})) as knowledge,
    ):
        knowledge.import_paths(EXAMPLE / "faq.jsonl", EXAMPLE / "docs", base_url="https://handbook.example.com")
        for question in DEMO_THREAD:
            console.print(f"\n> {question}", style="bold cyan")
            print_reply(knowledge.ask(question, thread="demo"))
        if sys.stdin.isatty():
            console.print()
            converse(knowledge, "demo", None)


def converse(knowledge: "KnowledgeBase", thread: str, collections: list[str] | None) -> None:
    console.print("Ask a question. +1 or -1 votes on the last answer, /new starts a thread, /quit ends.", style="dim")
    answer_id = None
    while True:
        try:
            line = console.input("\n> ").strip()
        except (EOFError, KeyboardInterrupt):
            return
        try:
            if line == "/quit":
                return
            if line == "/new":
                thread = uuid.uuid4().hex
            elif line in ("+1", "-1"):
                if answer_id is None:
                    raise ThreadQAError("There is no answer to vote on yet. Ask a question first.")
                knowledge.vote(answer_id, "terminal", "up" if line == "+1" else "down")
                console.print("Noted.")
            elif line:
                reply = knowledge.ask(line, thread=thread, collections=collections)
                answer_id = None if reply.kind == "none" else reply.answer_id
                print_reply(reply)
        except ThreadQAError as error:
            errors.print(str(error))
