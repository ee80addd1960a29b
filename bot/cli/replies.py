"""A reply on a terminal, or as JSON."""

import textwrap
from dataclasses import asdict
from typing import Any

import regex
from rich.table import Table
from rich.text import Text

from bot.cli.common import console
from qa_core import Candidate, Reply

_CONTROL = regex.compile(r"[^\P{Cc}\n\t]")


def reply_json(reply: Reply, explain: bool) -> dict[str, Any]:
    fields = vars(reply) | {"candidates": [vars(candidate) for candidate in reply.candidates]}
    del fields["explanation"]
    return fields | {"explanation": asdict(reply.explanation)} if explain else fields


def print_reply(reply: Reply) -> None:
    if reply.follow_up:
        console.print(_plain(f"Understood as: {reply.resolved}"), style="dim")
    if reply.conflict:
        console.print("Two sources disagree:", style="yellow")
    if reply.conflict or reply.kind == "answer":
        for candidate in reply.candidates[: 2 if reply.conflict else 1]:
            _print_answer(candidate)
    elif reply.kind == "suggest":
        console.print("I'm not sure. One of these may help:", style="yellow")
        for number, candidate in enumerate(reply.candidates[: reply.suggestions], 1):
            console.print(_plain(f"{number}. {_origin(candidate)}"))
            console.print(_plain(f"   {textwrap.shorten(candidate.text, 200)}"), style="dim")
    else:
        console.print("I don't know. Nothing in the FAQ or the documents answers that.", style="yellow")


def print_explanation(reply: Reply) -> None:
    explanation = reply.explanation
    console.print(_plain(f"\nSearched for: {explanation.query}\nKeywords: {', '.join(explanation.keywords) or 'none'}"))
    table = Table("Stage", "ms", "Best candidates, and the chance that each is the best", box=None, pad_edge=False)
    for stage in explanation.stages:
        ranking = "\n".join(f"{share:.2f}  {name}" for name, share in stage.ranking)
        table.add_row(stage.name, f"{stage.milliseconds:.1f}", _plain(ranking))
    console.print(table)
    console.print(f"Reply: {reply.kind}. {explanation.reason}")


def _print_answer(candidate: Candidate) -> None:
    if candidate.entry_id:
        from rich.markdown import Markdown

        console.print(Markdown(_plain(candidate.text).plain, hyperlinks=False))
    else:
        text = _plain(candidate.text)
        if candidate.span and candidate.span_start is not None:
            text.stylize("bold", candidate.span_start, candidate.span_start + len(candidate.span))
        console.print(text)
    for prompt in candidate.prompts:
        console.print(_plain(f"You can also ask: {prompt.label}"))
    console.print(_plain(f"— {_origin(candidate)}"), style="dim", soft_wrap=True)


def _origin(candidate: Candidate) -> str:
    name = f"FAQ: {candidate.title}" if candidate.entry_id else candidate.title
    place = " / ".join(filter(None, (name, candidate.section, f"page {candidate.page}" if candidate.page else None)))
    return " ".join(filter(None, (place, f"({candidate.confidence:.0%})", candidate.link)))


def _plain(text: str) -> Text:
    """Stored text must not steer the terminal."""
    return Text(_CONTROL.sub(" ", text))
