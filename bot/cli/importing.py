"""`threadqa import`, `export` and `sources`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import console, errors, open_knowledge_base
from qa_core.errors import ThreadQAError

if TYPE_CHECKING:
    from qa_core.ingest.summary import ImportSummary

LISTED_CHANGES = 20
NOUNS = {
    "entry": ("FAQ entry", "FAQ entries"),
    "document": ("document", "documents"),
    "draft": ("draft for review", "drafts for review"),
    "synonyms": ("group of synonyms", "groups of synonyms"),
}

app = typer.Typer()
sources = typer.Typer()
app.add_typer(sources, name="sources")

DryRun = Annotated[bool, typer.Option("--dry-run", help="List the changes without making them.")]
OverwriteEdits = Annotated[
    bool, typer.Option("--overwrite-edits", help="Follow the files even where an entry was edited or deleted in Slack.")
]


@app.command("import")
def import_files(
    paths: Annotated[list[Path], typer.Argument(help="Files, folders and ZIP archives.", readable=False)],
    collection: Annotated[str | None, typer.Option(help="The collection to put them in.")] = None,
    base_url: Annotated[str | None, typer.Option(help="Where they are published, for links in answers.")] = None,
    question_column: Annotated[str | None, typer.Option(help="A table's question column: header or number.")] = None,
    answer_column: Annotated[str | None, typer.Option(help="A table's answer column: header or number.")] = None,
    dry_run: DryRun = False,
    overwrite_edits: OverwriteEdits = False,
) -> None:
    """Import FAQs and documents, or bring an earlier import up to date.

    Reads JSON Lines, CSV, TSV, XLSX, Markdown, HTML, PDF, DOCX and text, and the exports of Notion, Confluence, \
Zendesk, Slack, Azure QnA Maker, AWS QnABot and Rasa. A source keeps its options until you give others. \
The exit status is 1 if anything failed.
    """
    from qa_core.ingest.importer import import_paths

    with open_knowledge_base() as kb:
        summary = import_paths(
            kb,
            paths,
            collection=collection,
            base_url=base_url,
            question_column=question_column,
            answer_column=answer_column,
            dry_run=dry_run,
            overwrite_edits=overwrite_edits,
        )
    _report(summary, dry_run=dry_run)


@app.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="A .jsonl, .csv or .xlsx file. Default: standard output.")] = None,
    file_format: Annotated[str | None, typer.Option("--format", help="jsonl (the default), csv or xlsx.")] = None,
    collection: Annotated[str | None, typer.Option(help="Only this collection.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write out the FAQ and its synonyms, in a form that `import` reads back without loss."""
    from qa_core.ingest.export import export_faq

    chosen = (file_format or (file.suffix[1:] if file else "") or "jsonl").lower()
    if chosen == "xlsx" and file is None and console.is_terminal:
        raise ThreadQAError("A workbook cannot be shown on a terminal. Name a file: threadqa export faq.xlsx")
    with open_knowledge_base() as kb:
        data = export_faq(kb, chosen, collection=collection)
    if file is None:
        typer.echo(data, nl=False)
        return
    try:
        with file.open("wb" if force else "xb") as output:
            output.write(data)
    except FileExistsError:
        raise ThreadQAError(f"{file} exists already. Choose another name, or replace it with --force.") from None
    except OSError as error:
        raise ThreadQAError(f"Cannot write {file}: {error.strerror}. Choose another place.") from None
    errors.print(f"Wrote {file}.")


@sources.callback(invoke_without_command=True)
def show_sources(context: typer.Context) -> None:
    """List what has been imported; update or remove it."""
    if context.invoked_subcommand:
        return
    from rich.table import Column, Table

    from qa_core.ingest.sources import list_sources

    with open_knowledge_base() as kb:
        found = list_sources(kb)
    table = Table("#", Column("Source", overflow="fold"), "Collection", "Entries", "Documents", "Updated", box=None)
    for source in found:
        counts = (source.id, source.location, source.collection, source.entries, source.documents)
        table.add_row(*map(str, counts), f"{source.imported_at.astimezone():%Y-%m-%d %H:%M}")
    console.print(table if found else "Nothing has been imported. Start with `threadqa import PATH`.")


@sources.command()
def update(dry_run: DryRun = False, overwrite_edits: OverwriteEdits = False) -> None:
    """Import every source again, each with its own options."""
    from qa_core.ingest.sources import reimport_all

    with open_knowledge_base() as kb:
        summary = reimport_all(kb, dry_run=dry_run, overwrite_edits=overwrite_edits)
    _report(summary, dry_run=dry_run)


@sources.command()
def remove(source: Annotated[str, typer.Argument(help="Its number or location in `threadqa sources`.")]) -> None:
    """Stop answering from a source. Its files are not touched."""
    from qa_core.ingest.sources import remove_source

    with open_knowledge_base() as kb:
        summary = remove_source(kb, source)
    _report(summary)


@sources.command()
def undo() -> None:
    """Bring back what the last import, or `sources remove`, removed."""
    from qa_core.ingest.sources import undo_removals

    with open_knowledge_base() as kb:
        summary = undo_removals(kb)
    _report(summary)


def _report(summary: "ImportSummary", *, dry_run: bool = False) -> None:
    listed = [change for change in summary.changes if dry_run or change.action == "removed"]
    for change in listed if dry_run else listed[:LISTED_CHANGES]:
        typer.echo(f"{change.action:<8}{change.kind:<9}{change.id}  {' '.join(change.title.split())[:80]}")
    if not dry_run and len(listed) > LISTED_CHANGES:
        typer.echo(f"... and {len(listed) - LISTED_CHANGES} more")
    for skip in summary.skips:
        errors.print(f"Skipped {skip}")
    counts = Counter(change.kind for change in summary.changes if change.action == "added")
    typer.echo(f"{'Dry run, nothing stored: ' if dry_run else ''}{summary}.")
    if counts:
        typer.echo(f"New: {', '.join(f'{count} {NOUNS[kind][count != 1]}' for kind, count in counts.items())}.")
    for name in summary.new_collections if summary.changes else ():
        typer.echo(f"The collection {name!r} is new. It answers every member until you restrict it.")
    if summary.repeated:
        example = " ".join(summary.repeated[0].split())
        typer.echo(f"Another source answers {len(summary.repeated)} of these questions too, such as {example!r}.")
        typer.echo("If this one replaces it, use `threadqa sources remove`.")
    if summary.removed and not dry_run:
        typer.echo("`threadqa sources undo` brings back the removed entries and documents.")
    if summary.failed:
        raise typer.Exit(1)
