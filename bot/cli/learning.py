"""Training, model versions, mined examples and the report."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import console, errors, open_knowledge_base
from bot.cli.curating.shared import print_table, say
from qa_core.errors import ThreadQAError
from qa_core.learning.recipe import LossName, Negatives, Recipe

if TYPE_CHECKING:
    from qa_core import KnowledgeBase

app = typer.Typer()
models = typer.Typer()
app.add_typer(models, name="models")

NegativesOption = Annotated[Negatives, typer.Option(help="Mined by the model itself, by BM25, or at random.")]
ReadingOption = Annotated[
    list[Path] | None, typer.Option(help="A SQuAD, QuAC or CoQA file for a reader to learn from; repeat for more.")
]
EffortOption = Annotated[float, typer.Option(min=0.01, max=100, help="Multiply the limits on training steps by this.")]


@app.command()
def train(
    negatives: NegativesOption = Recipe.negatives,
    loss: Annotated[LossName, typer.Option(help="The ranking loss.")] = Recipe.loss,
    reading: ReadingOption = None,
    effort: EffortOption = Recipe.effort,
) -> None:
    """Learn from the votes and the FAQ, and switch to the result only if it is better. Safe to interrupt."""
    from bot.report.trainings import MEASURES, percent
    from qa_core.learning import training
    from qa_core.methods.reading_data import read_examples

    examples = read_examples(reading or ())
    with open_knowledge_base() as kb:
        training.check_reading(kb, bool(examples))
        outcome = training.train(kb, Recipe(negatives, loss, effort), examples)
    if outcome.version and outcome.version.figures["held_out"]:
        figures = outcome.version.figures
        say(f"Trained on {figures['trained_on']:,} questions and tested on {figures['held_out']:,} others.")
        rows = [
            (label, percent(figures["before"][name]), percent(figures["after"][name]))
            for name, label in MEASURES.items()
        ]
        print_table(["", "Before", "After"], rows, "")
    say(outcome.summary)


@models.callback(invoke_without_command=True)
def list_models(context: typer.Context) -> None:
    """List the trainings with their figures, or go back to an earlier model."""
    if context.invoked_subcommand:
        return
    from bot.report.trainings import trainings

    with open_knowledge_base() as kb:
        listed = trainings(kb)
    rows = [(each.number, each.date, each.state, each.votes, each.change("top1"), each.verdict) for each in listed]
    shipped = (0, "", "kept" if any(each.state == "live" for each in listed) else "live", "", "", "As shipped.")
    print_table(["Version", "Trained", "State", "Votes", "Right first", "Outcome"], [*rows, shipped], "")


@models.command()
def rollback() -> None:
    """Go back to the version before the live one."""
    from qa_core.learning.rollback import previous_version

    with open_knowledge_base() as kb:
        _switch(kb, previous_version(kb))


@models.command()
def use(version: Annotated[int, typer.Argument(help="As listed; 0 is the models as they ship.")]) -> None:
    """Make a kept version live."""
    with open_knowledge_base() as kb:
        _switch(kb, version)


@app.command()
def mine(
    file: Annotated[Path | None, typer.Argument(help="The JSON Lines file to write; by default, the terminal.")] = None,
    negatives: NegativesOption = Recipe.negatives,
    count: Annotated[int, typer.Option(min=1, max=20, help="Negatives for each question.")] = 3,
) -> None:
    """Write anchor, positive and negative triplets for sentence-transformers, without private or restricted text."""
    from qa_core.learning.mining import triplets

    if file and file.exists():
        raise ThreadQAError(f"{file} exists already. Choose another name, or delete it first.")
    with open_knowledge_base() as kb:
        lines = [json.dumps(triplet) + "\n" for triplet in triplets(kb, negatives, count)]
    if not lines:
        raise ThreadQAError("There is nothing to mine. Import an FAQ of two entries or more, or gather some votes.")
    if file:
        _write(file, lines)
    else:
        typer.echo("".join(lines), nl=False)
    errors.print(f"Wrote {len(lines):,} triplets.")


@app.command()
def report(
    file: Annotated[Path, typer.Argument(help="The page to write.")] = Path("threadqa-report.html"),
    days: Annotated[int, typer.Option(min=1, max=3650, help="How far back to look.")] = 90,
) -> None:
    """Write one HTML page: use and helpfulness over time, what needs an editor, and what training changed."""
    from bot.report.page import is_report, render_report

    if file.exists() and not is_report(file):
        raise ThreadQAError(f"{file} exists and is not an earlier report. Choose another name.")
    with open_knowledge_base() as kb:
        _write(file, [render_report(kb, days)])
    console.print(f"Wrote {file}. Open it in a browser.", soft_wrap=True)


def _switch(kb: "KnowledgeBase", version: int) -> None:
    from qa_core.learning.rollback import use_version

    use_version(kb, version)
    say(f"Version {version}{'' if version else ', as shipped,'} is live. Running servers switch to it by themselves.")


def _write(file: Path, parts: Iterable[str]) -> None:
    try:
        file.write_text("".join(parts), encoding="utf-8")
    except OSError as error:
        raise ThreadQAError(f"Cannot write {file}: {error.strerror}. Choose another place.") from None
