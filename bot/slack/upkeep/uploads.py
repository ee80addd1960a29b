"""A file from an editor: choose its collection, see what would change, import it."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from bot.slack.asking.messages import Message
from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from bot.slack.text import blocks
from bot.slack.text.blocks import Block, actions, shorten
from bot.slack.upkeep.downloads import download, file_info
from bot.slack.upkeep.editors import Editors
from bot.slack.upkeep.entry_form import collection_menu
from bot.slack.upkeep.views import View, button, done, form, notice, paragraph, quoted, readers_of
from bot.slack.upkeep.visits import Visit
from qa_core.curation.finding import holds_hidden_entries
from qa_core.errors import ThreadQAError
from qa_core.ingest.importer import import_paths
from qa_core.ingest.reading import READERS
from qa_core.ingest.sources import SourceInfo, list_sources, remove_source
from qa_core.ingest.summary import ImportSummary

SUFFIXES = (".zip", *(suffix for suffixes in READERS.values() for suffix in suffixes))
_UPLOAD = "upload to "
_LISTED = 15


def offer_import(services: Services, editors: Editors, job: Job, message: Message) -> bool:
    """A file that comes with a question, such as a screenshot or a log, leaves the question to be answered."""
    if not message.user or message.user not in editors:
        return False
    names = {id: file_info(services.client, id)["name"] for id in message.files}
    readable = {id: name for id, name in names.items() if name.lower().endswith(SUFFIXES)}
    for id, name in readable.items():
        offer = actions(button("Import…", "upload", id, style="primary"))
        content = blocks.notice(f"Shall I learn from {name}? You will see the changes first.", offer)
        services.outbox.post(job, message.channel, content, message.thread_ts, part=f"import {id}")
    if not readable and not message.text.strip():
        raise ThreadQAError(
            f"I cannot read {', '.join(names.values())}. Save it as one of: {' '.join(sorted(SUFFIXES))}"
        )
    return bool(readable) and "?" not in message.text


def open_form(visit: Visit) -> View:
    name = file_info(visit.services.client, visit.value)["name"]
    earlier = [source.collection for source in uploaded_sources(visit) if file_name(source) == name]
    parts = [
        quoted(name, "It replaces an earlier upload of the same name in the same collection."),
        collection_menu(visit, earlier[-1] if earlier else None),
    ]
    return form("Import a file", parts, submit="Show the changes", route="preview_upload", value=visit.value)


def preview(visit: Visit) -> View:
    with visit.write() as session:
        collection = visit.curator.collection(session, visit.form.choice("collection"))
    summary, checksum = _import(visit, visit.value, collection.name, None)
    if not summary.changes:
        return done(f"There is nothing to import: {summary}.", *_listed(summary))
    heading = f"Nothing is imported yet. In {collection.name} ({readers_of(collection)}) it would be: {summary}."
    plan = [visit.value, collection.name, checksum]
    return form(
        "Import a file", [notice(heading), *_listed(summary)], submit="Import", route="import_upload", value=plan
    )


def carry_out(visit: Visit) -> View:
    file, collection, checksum = visit.value
    summary, _ = _import(visit, file, collection, checksum)
    return done(f"Imported into {collection}: {summary}.", *_listed(summary))


def uploaded_sources(visit: Visit) -> list[SourceInfo]:
    sources = list_sources(visit.services.kb)
    return [
        source for source in sources if source.location.startswith(_UPLOAD) and visit.curator.sees(source.collection)
    ]


def file_name(source: SourceInfo) -> str:
    return source.location.partition(":")[2]


def remove(visit: Visit) -> str:
    for source in uploaded_sources(visit):
        if source.id == visit.value:
            _check_readable(visit, source.location)
            remove_source(visit.services.kb, str(source.id))
            return f"Removed {file_name(source)}. Send me the file again to bring it back."
    raise ThreadQAError("That file has already been removed.")


def _import(visit: Visit, id: str, collection: str, approved: str | None) -> tuple[ImportSummary, str]:
    """A dry run, unless the file's checksum is `approved`."""
    with visit.read() as session:
        visit.curator.collection(session, collection)
    file = file_info(visit.services.client, id)
    data = download(visit.services.client, file)
    checksum = hashlib.sha256(data).hexdigest()
    if approved not in (None, checksum):
        raise ThreadQAError("The file has changed since you saw its changes. Close this and press Import again.")
    # With the collection in its name, one team's faq.csv cannot replace another's.
    location = f"{_UPLOAD}{quote(collection)}:{file['name']}"
    _check_readable(visit, location)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "upload")).write_bytes(data)
        summary = import_paths(
            visit.services.kb, [path], collection=collection, dry_run=not approved, location=location
        )
    return summary, checksum


def _check_readable(visit: Visit, location: str) -> None:
    if holds_hidden_entries(visit.curator, location):
        raise ThreadQAError("Part of that file was moved to a collection that you cannot read. Ask an editor who can.")


def _listed(summary: ImportSummary) -> list[Block]:
    groups = {
        action.capitalize(): [change.title for change in summary.changes if change.action == action]
        for action in ("removed", "changed", "added")
    }
    groups["Skipped"] = [str(skip) for skip in summary.skips]
    return [paragraph("\n".join([f"{title}:", *_bullets(lines)])) for title, lines in groups.items() if lines]


def _bullets(lines: list[str]) -> list[str]:
    rest = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return [f"• {shorten(line, 2_800 // min(len(lines), _LISTED))}" for line in lines[:_LISTED]] + rest
