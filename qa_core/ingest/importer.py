"""Importing files and folders. Each is a source, which later imports keep in step."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from qa_core.errors import ThreadQAError
from qa_core.ingest.links import checked_base_url
from qa_core.ingest.run import Run, Source
from qa_core.ingest.summary import ImportSummary
from qa_core.ingest.syncing import Sync
from qa_core.store.knowledge import EntryRow, SourceRow

if TYPE_CHECKING:
    from qa_core import KnowledgeBase

LOCK = "import"


def import_paths(
    kb: "KnowledgeBase",
    paths: Iterable[Path | str],
    *,
    collection: str | None = None,
    base_url: str | None = None,
    question_column: str | None = None,
    answer_column: str | None = None,
    dry_run: bool = False,
    overwrite_edits: bool = False,
    location: str | None = None,
) -> ImportSummary:
    """An option left out keeps the value that the source had; an empty base URL or column clears it.

    `location` names the source of a temporary file, as in "upload:handbook.pdf". It is never imported on a schedule.
    """
    wanted = list(dict.fromkeys(map(_existing, paths)))
    options = {
        "base_url": base_url and checked_base_url(base_url),
        "question_column": question_column,
        "answer_column": answer_column,
    }
    with kb.database.lock(LOCK):
        run = Run(kb, dry_run=dry_run, overwrite_edits=overwrite_edits)
        options["collection"] = None if collection is None else run.names.spelled(collection)
        given = {name: value for name, value in options.items() if value is not None}
        for path in wanted:
            if location is None and any(other in path.parents for other in wanted):
                continue
            with kb.database.read() as session:  # a source that was removed keeps its options too
                earlier = session.scalar(select(SourceRow.options).filter_by(location=location or str(path))) or {}
            options = earlier | given
            for source in [Source(location, path, _merged({}, options))] if location else _affected(kb, path, options):
                Sync(run, source).perform()
        if not dry_run:
            run.summary.repeated = _repeated_questions(kb, run.summary)
    return run.summary


def sources_on_disk(kb: "KnowledgeBase") -> list[Source]:
    with kb.database.read() as session:
        rows = session.scalars(select(SourceRow).where(SourceRow.removed_at.is_(None)).order_by(SourceRow.id))
        sources = [Source(row.location, Path(row.location), row.options) for row in rows]
    on_disk = [source for source in sources if source.is_on_disk]
    return [_apart_from(source, on_disk) for source in on_disk]


def _affected(kb: "KnowledgeBase", path: Path, given: dict[str, Any]) -> Iterator[Source]:
    """A file belongs to one source, the innermost, so importing a folder and a part of it duplicates nothing."""
    real, known = path.resolve(), sources_on_disk(kb)
    same = next((source for source in known if source.path.resolve() == real or source.path == path), None)
    around = [source for source in known if source.path.resolve() in real.parents]
    parent = max(around, key=lambda source: len(source.path.resolve().parts), default=None)
    if parent:
        parent = replace(parent, only=real.relative_to(parent.path.resolve()).as_posix())
    if same:
        yield replace(same, options=_merged(same.options, given))
    elif parent and _merged(parent.options, given) == parent.options:
        yield parent
    else:
        inherited = {"collection": parent.options.get("collection")} if parent else {}
        yield _apart_from(Source(str(path), path, _merged(inherited, given)), known)
        if parent:
            yield replace(parent, leave_out=(*parent.leave_out, real))
    yield from (source for source in known if real in source.path.resolve().parents)


def _apart_from(source: Source, others: list[Source]) -> Source:
    root, paths = source.path.resolve(), (other.path.resolve() for other in others)
    return replace(source, leave_out=tuple(path for path in paths if root in path.parents))


def _repeated_questions(kb: "KnowledgeBase", summary: ImportSummary) -> list[str]:
    """As when an export is imported where it came from."""
    added = {change.title for change in summary.changes if (change.action, change.kind) == ("added", "entry")}
    if not added:
        return []
    live = EntryRow.removed_at.is_(None) & EntryRow.page.is_(None)
    sources = defaultdict(set)
    with kb.database.read() as session:
        for row in session.execute(select(EntryRow.questions, EntryRow.collection, EntryRow.source_id).where(live)):
            sources[row.questions[0], row.collection].add(row.source_id)
    return [question for (question, _), found in sources.items() if question in added and len(found) > 1]


def _merged(earlier: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in (earlier | given).items() if value}


def _existing(path: Path | str) -> Path:
    # Links stay unresolved, so that a source named by a link such as "current" follows it to each new release.
    absolute = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
    try:
        absolute.stat()
    except OSError as error:
        raise ThreadQAError(f"Cannot import {path}: {error.strerror}. Check the path.") from None
    return absolute
