"""Files to FAQ entries and documents, with no database."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile, one_line
from qa_core.ingest.files import Listing

# By name, so that a format's library is loaded only when a file needs it.
READERS = {
    "records": (".jsonl", ".ndjson"),
    "markdown": (".md", ".markdown", ".mdx"),
    "text": (".txt", ".text"),
    "delimited": (".csv", ".tsv"),
    "workbook": (".xlsx", ".xlsm"),
    "webpage": (".html", ".htm"),
    "pdf": (".pdf",),
    "word": (".docx",),
    "json_exports": (".json",),
    "rasa": (".yml", ".yaml"),
    "confluence_xml": (".xml",),
}
_SAVE_AS = dict.fromkeys((".doc", ".odt", ".rtf", ".pages", ".gdoc"), "DOCX")
_SAVE_AS |= dict.fromkeys((".xls", ".ods", ".numbers", ".gsheet"), "XLSX")
_SAVE_AS |= dict.fromkeys((".ppt", ".pptx", ".odp", ".key"), "PDF") | dict.fromkeys((".rst", ".adoc"), "HTML")
_SLACK_DAY = re.compile(r"(.*/)?([^/]+)/\d{4}-\d\d-\d\d\.json")
_READER_OF = {suffix: reader for reader, suffixes in READERS.items() for suffix in suffixes}


@dataclass(frozen=True)
class Unit:
    """Files that are read together and go in whole or not at all. Most are a single file."""

    name: str
    reader: str
    files: tuple[SourceFile, ...]

    def fingerprint(self) -> str:
        hashed = hashlib.blake2b(digest_size=16)
        with _explained():
            for file in self.files:
                hashed.update(file.name.encode())
                hashed.update(file.read())
        return hashed.hexdigest()

    def read(self, options: ReadOptions) -> Contents:
        reader = import_module(f"qa_core.ingest.formats.{self.reader}")
        with _explained():
            return reader.read(*self.files, options=options)


def read_path(path: Path | str, options: ReadOptions | None = None) -> Contents:
    """Everything in a file, folder or archive. What cannot be read is listed in `skips`."""
    with Listing(Path(path).resolve()) as listing:
        units, skips = find_units(listing)
        contents = Contents(skips=skips)
        for unit in units:
            try:
                contents.extend(unit.read(options or ReadOptions()))
            except ThreadQAError as error:
                contents.skips.append(Skip(unit.name, str(error)))
    return contents


def find_units(listing: Listing) -> tuple[list[Unit], list[Skip]]:
    units, files = _slack_channels(listing.files)
    skips, rasa = list(listing.skips), []
    for file in files:
        reader = _READER_OF.get(file.suffix)
        if reader == "rasa":
            rasa.append(file)
        elif file.suffix in _SAVE_AS:
            reason = f"{file.suffix} files cannot be read. Save it as {_SAVE_AS[file.suffix]}."
            skips.append(Skip(file.name, reason, failed=len(files) == 1))
        elif reader == "confluence_xml" and not file.name.endswith("entities.xml"):
            continue
        # Notion writes a database twice: as its current view, and with all its rows.
        elif reader and f"{file.name.removesuffix('.csv')}_all.csv" not in listing.files:
            units.append(Unit(file.name, reader, (file,)))
    if rasa:
        units.append(Unit(rasa[0].name if len(files) == 1 else "*.yml", "rasa", tuple(rasa)))
    return units, skips


def _slack_channels(files: dict[str, SourceFile]) -> tuple[list[Unit], list[SourceFile]]:
    """A unit for each conversation in a workspace export, and the files that are no part of one."""
    days = defaultdict(list)
    for name, file in files.items():
        if (day := _SLACK_DAY.fullmatch(name)) and f"{day[1] or ''}users.json" in files:
            days[day[1] or "", day[2]].append(file)
    units = [
        Unit(root + channel, "slack_export", (files[f"{root}channels.json"], files[f"{root}users.json"], *messages))
        for (root, channel), messages in days.items()
        if f"{root}channels.json" in files
    ]
    # Canvases and uploads beside the messages may come from private conversations.
    exports = tuple({root for root, _ in days})
    return units, [file for name, file in files.items() if not name.startswith(exports)]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ThreadQAError:
        raise
    except Exception as error:  # each format's library has its own kinds
        if isinstance(error, OSError) and error.strerror:
            raise ThreadQAError(f"It cannot be read: {error.strerror}. Check the file and its permissions.") from error
        cause = one_line(str(error))[:200] or type(error).__name__
        raise ThreadQAError(f"It is damaged, or not what its name says ({cause}). Save it again.") from error
