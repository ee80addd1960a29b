"""Matching what a source's files say now with the rows that they gave before."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple, dataclass
from datetime import datetime

from qa_core.content import Document, FaqEntry, digest
from qa_core.documents.passages import Passage, split_passages
from qa_core.ingest.contents import Names, is_substantial
from qa_core.store.knowledge import DocumentRow, EntryRow


@dataclass(frozen=True)
class Item:
    """An entry or a document, as its file has it."""

    key: str
    title: str
    collection: str
    digest: str
    marks: tuple[str, ...]  # what it is recognised by if its id changes
    content: FaqEntry | list[Passage]

    @classmethod
    def of_entry(cls, entry: FaqEntry, collection: str) -> "Item":
        marks = (*entry.questions, entry.answer) if is_substantial(entry.answer) else entry.questions
        fields = json.dumps(astuple(entry)[1:], default=str)
        return cls(entry.id, entry.questions[0], collection, digest(fields), tuple(map(digest, marks)), entry)

    @classmethod
    def of_document(cls, document: Document, collection: str) -> "Item":
        passages = split_passages(document)
        text = digest("".join(passage.to_json() for passage in passages))
        return cls(document.id, document.title, collection, text, _title_marks(document.title), passages)


@dataclass(frozen=True)
class Known:
    """A stored row, as it was when the import began."""

    id: int
    key: str
    title: str
    collection: str
    file: str
    digest: str | None  # of what the file last said
    marks: tuple[str, ...]
    removed: bool
    edited_by: str | None = None
    edited_digest: str | None = None

    @classmethod
    def of(cls, row: EntryRow | DocumentRow, source_removed_at: datetime | None = None) -> "Known":
        stored = (row.collection, row.file or "", row.imported_digest)
        if isinstance(row, DocumentRow):
            return cls(row.id, row.key, row.title, *stored, _title_marks(row.title), bool(row.removed_at))
        item = Item.of_entry(row.entry, row.collection)
        # An edited entry that only went with its source comes back with it.
        removed = bool(row.removed_at) and not (row.edited_by and row.removed_at == source_removed_at)
        return cls(row.id, row.key, item.title, *stored, item.marks, removed, row.edited_by, item.digest)

    @property
    def held(self) -> bool:
        """Whether its file still has it, for all we know. One that a person deleted is held, to stay deleted."""
        return not self.removed or self.edited_by is not None


class Ledger:
    """The rows of one kind from one source. Each is matched at most once."""

    def __init__(self, rows: Iterable[Known], *, present: Collection[str], changed: Collection[str]) -> None:
        self._by_key = {row.key: row for row in rows}
        self._by_file: dict[str, list[Known]] = defaultdict(list)
        self._by_mark: dict[str, list[Known]] = defaultdict(list)
        for row in self._by_key.values():
            if row.held:
                self._by_file[row.file].append(row)
                for mark in row.marks if row.file in changed or row.file not in present else ():
                    self._by_mark[mark].append(row)
        self._changed = changed
        self._settled = set(present)  # files whose rows no other file may take
        self._taken: set[str] = set()
        self._matched: set[int] = set()

    def files(self) -> set[str]:
        return {file for file, rows in self._by_file.items() if any(not row.removed for row in rows)}

    def rows_of(self, file: str) -> list[Known]:
        return [row for row in self._by_file.get(file, ()) if row.id not in self._matched]

    def free_keys(self, file: str, items: Collection[Item]) -> dict[str, str]:
        """Other ids for the items whose own are in use in another file of the source."""
        keys, names = {}, Names(*(item.key for item in items))
        for item in items:
            qualified = self._by_key.get(f"{file}#{item.key}")
            if (qualified and qualified.held and qualified.file == file) or not self._is_free(file, item):
                keys[item.key] = names.unique(f"{file}#{item.key}")
        return keys

    def match(self, file: str, items: Collection[Item]) -> Iterator[tuple[Item, Known | None]]:
        """Each item with the row that it continues, if any."""
        self._settled.discard(file)
        self._taken.update(item.key for item in items)
        for item in items:
            row = self._by_key.get(item.key) or self._former_self(item)
            if row:
                self._matched.add(row.id)
                self._by_key.pop(row.key)
            yield item, row

    def _is_free(self, file: str, item: Item) -> bool:
        row = self._by_key.get(item.key)
        if item.key in self._taken:
            return False
        if row is None or not row.held or row.file == file or row.file not in self._settled:
            return True
        # The same content in a file that has changed too: it was moved.
        return row.file in self._changed and not set(row.marks).isdisjoint(item.marks)

    def _former_self(self, item: Item) -> Known | None:
        rows = (row for mark in item.marks for row in self._by_mark.get(mark, ()))
        unclaimed = (row for row in rows if row.id not in self._matched and row.key not in self._taken)
        return next((row for row in unclaimed if row.file not in self._settled), None)


def _title_marks(title: str) -> tuple[str, ...]:
    return (digest(title),) if title else ()
