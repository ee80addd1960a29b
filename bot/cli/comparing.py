"""`compare`."""

from dataclasses import astuple
from typing import Annotated

import typer

from bot.cli.common import open_knowledge_base
from bot.cli.curating.shared import print_table, say
from bot.cli.learning import EffortOption, ReadingOption
from qa_core.errors import ThreadQAError
from qa_core.learning.recipe import Recipe
from qa_core.methods.catalogue import DEFAULTS, alternatives, method_names

app = typer.Typer()

HEADERS = ("Method", "Right first %", "ms a question", "Alone %", "ms alone", "MB", "Training s")
NAMES = "; ".join(f"{stage}: {', '.join(alternatives(stage))}" for stage in DEFAULTS)


@app.command()
def compare(
    methods: Annotated[list[str], typer.Argument(help=f"Methods, or whole stages. {NAMES}.")],
    reading: ReadingOption = None,
    effort: EffortOption = Recipe.effort,
) -> None:
    """Train other published methods on your FAQ and votes, and score them on held-out questions. Changes no model."""
    from qa_core.methods.reading_data import NoReadingExamples, read_examples

    names, examples = method_names(methods), read_examples(reading or ())
    if not examples and (readers := [name for name in names if name in alternatives("reading")]):
        raise NoReadingExamples(readers[0])
    with open_knowledge_base() as kb:
        from qa_core.methods.comparison import Comparison

        comparison = Comparison(kb, Recipe(effort=effort), examples)
        if comparison.trial.shortage and not examples:
            raise ThreadQAError(f"Too little to compare on: {comparison.trial.shortage}")
        results = [comparison.result(name) for name in names]

    say(f"Trained on {comparison.trial.trained_on:,} questions and tested on {comparison.trial.examined:,} others.")
    rows = [
        (name, *("–" if value is None else f"{value:.1f}" for value in values))
        for name, *values in map(astuple, results)
    ]
    print_table(HEADERS, rows, "")
    say(
        "The first two columns are for the whole pipeline with the method in it; the bm25 row is the pipeline as it "
        "ships. Alone, a method reorders retrieval's best ten; a reader has its span F1 on a fifth of the files."
    )
    for result in results:
        if result.in_pipeline is None and result.alone is None:
            say(f"{result.method} had too little to learn from, or to be tested on.")
