"""Files to FAQ entries and documents, with no database."""

import hashlib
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
}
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
    files = listing.files.values()
    units = [Unit(file.name, _READER_OF[file.suffix], (file,)) for file in files if file.suffix in _READER_OF]
    return units, list(listing.skips)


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
