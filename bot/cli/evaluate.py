"""`eval`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.asking import Collections
from bot.cli.common import console, open_knowledge_base
from qa_core import ThreadQAError

app = typer.Typer()

MEANINGS = {
    "top1": "of the answerable questions had the right answer first",
    "top3": "had it among the best three",
    "recall": "were answered, and rightly",
    "precision": "of the answers given were right",
}
ENOUGH = 30  # questions to suggest a line from


@app.command("eval")
def evaluate(
    file: Annotated[Path, typer.Argument(help="JSON Lines or CSV, with `question` and `sources` for each question.")],
    collections: Collections = None,
) -> None:
    """Score your own questions, list the misses and suggest a line for answering. Stores nothing."""
    from qa_core.cases import read_cases
    from qa_core.evaluation import Rehearsal, figures, lowest_line
    from qa_core.ranking.decision import precision_for

    cases = read_cases(file)
    with open_knowledge_base() as knowledge:
        snapshot = knowledge.live.current()
        if unknown := {source for case in cases for source in case.sources or ()} - snapshot.sources():
            names = ", ".join(sorted(unknown)[:5])
            raise ThreadQAError(
                f"{file} names sources that are not imported ({names}). Correct their ids or import them."
            )
        rehearsal, results = Rehearsal(snapshot, collections), []
        for done, case in enumerate(cases, 1):
            results.append(rehearsal.answer(case))
            knowledge.progress("Asking", done, len(cases))

    scored = [result for result in results if result.case.sources is not None]
    for result in scored:
        answered = result.reply.kind == "answer"
        if (answered or result.case.sources) and not (answered and result.right()):
            label = "Wrong" if answered else "Unsure" if result.right() else "Missed"
            found = "".join(candidate.source for candidate in result.reply.candidates[:1]) or "nothing"
            wanted = ", ".join(result.case.sources or ["no answer"])
            console.print(
                f"{label}: {result.case.question}\n  found {found} ({result.confidence:.0%}), wanted {wanted}"
            )

    console.print(f"\n{len(scored)} questions")
    for name, value in figures(results).items():
        if value is not None:
            console.print(f"{name:>9} {value:5.1f}% {MEANINGS[name]}")

    weights, wanted_precision = snapshot.models.weights, knowledge.settings.precision
    line = lowest_line(((result.confidence, result.right(), 1.0) for result in scored), wanted_precision)
    console.print(f"\nThe line for answering is now {snapshot.models.line:.2f}.")
    if len(scored) < ENOUGH:
        console.print(f"With {ENOUGH} questions or more, this suggests a line that suits them.")
    elif line is None:
        console.print(f"No line makes {wanted_precision:.0%} of these answers right. Add entries for the misses.")
    else:
        console.print(
            f"On these questions, {line:.2f} answers the most while {wanted_precision:.0%} are right. "
            f"To use it, set THREADQA_PRECISION={precision_for(weights, line):.3f}"
        )
