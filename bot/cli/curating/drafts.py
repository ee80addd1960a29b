"""`threadqa faq`: the review queue."""

from typing import Annotated

import typer

from bot.cli.curating.shared import given, open_curator, print_table, say

app = typer.Typer()

Numbers = Annotated[
    list[int], typer.Argument(metavar="NUMBER...", min=1, max=2**31 - 1, help="As `faq drafts` shows them.")
]


@app.command()
def drafts() -> None:
    """List the suggestions that wait for review."""
    from qa_core.curation.review import pending_drafts

    with open_curator() as curator, curator.kb.database.read() as session:
        rows = [
            (draft.id, draft.collection, draft.question, f"(as in {draft.entry.key})" if draft.entry else draft.answer)
            for draft in pending_drafts(curator, session)
        ]
    print_table(("Number", "Collection", "Question", "Answer"), rows, "Nothing is waiting for review.")


@app.command()
def approve(
    numbers: Numbers,
    collection: Annotated[str | None, typer.Option(help="Publish new entries in this collection instead.")] = None,
) -> None:
    """Publish drafts."""
    from qa_core.curation import review

    with open_curator() as curator, curator.kb.database.write() as session:
        changes = given(collection=collection)
        published = {number: review.approve(curator, session, number, **changes) for number in dict.fromkeys(numbers)}
    for number, row in published.items():
        say(f"Published draft {number} as {row.key} in {row.collection}.")


@app.command()
def reject(numbers: Numbers) -> None:
    """Discard drafts."""
    from qa_core.curation import review

    with open_curator() as curator, curator.kb.database.write() as session:
        for number in dict.fromkeys(numbers):
            review.reject(curator, session, number)
    say(f"Rejected: {', '.join(map(str, numbers))}.")
