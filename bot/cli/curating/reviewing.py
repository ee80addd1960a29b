"""`threadqa faq`: the review queue, and answers that may be out of date."""

from typing import Annotated

import typer

from bot.cli.curating.shared import given, open_curator, print_table, say
from qa_core.errors import ThreadQAError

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


@app.command()
def flagged() -> None:
    """List the answers that askers marked as out of date."""
    from qa_core.curation import freshness

    with open_curator() as curator:
        rows = [(found.source, found.collection, found.outdated, found.text) for found in freshness.flagged(curator)]
    print_table(("Id", "Collection", "Flags", "Answer"), rows, "Nothing is flagged.")


@app.command()
def confirm(name: Annotated[str, typer.Argument(metavar="ID", help="An entry's or a document's id.")]) -> None:
    """Say that an answer is still correct: clear its flags and, if it is due, put off its review."""
    from qa_core.curation import freshness
    from qa_core.curation.finding import due_for_review

    with open_curator() as curator:
        answers = [answer for answer in freshness.flagged(curator) if answer.source == name]
        due = [row for row in due_for_review(curator) if row.key == name]
        if not answers and not due:
            raise ThreadQAError(f"{name!r} is neither flagged nor due. See `threadqa faq flagged` and `list --due`.")
        with curator.kb.database.write() as session:
            for answer in answers:
                freshness.dismiss_flags(session, answer)
            renewed = [freshness.renew(curator, session, row.id) for row in due]
    say(f"{name} is confirmed." + "".join(f" Its next review is on {row.review_by}." for row in renewed))
