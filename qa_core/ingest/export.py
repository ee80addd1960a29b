"""The FAQ as JSON Lines, CSV or XLSX, each of which imports again without loss."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from qa_core.content import DEFAULT_COLLECTION, FaqEntry
from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Names, clean, renamed
from qa_core.ingest.formats.faq_cells import FORMULA
from qa_core.store.knowledge import CollectionRow, SourceRow, live_entries

if TYPE_CHECKING:
    from qa_core import KnowledgeBase

CELL_CHARACTERS = 32_767  # Excel's limit
Record = dict[str, Any]
_HEADERS = {"page": "found_in_page", "collection": "threadqa_collection"}  # "Page" may mean anything in a team's table
_FIELDS = ("answer", "link", "owner", "review_by", "always_person", "context_only", "prompts", "page", "collection")


def export_faq(kb: "KnowledgeBase", file_format: str = "jsonl", *, collection: str | None = None) -> bytes:
    if file_format not in WRITERS:
        raise ThreadQAError(f"Cannot export to {file_format!r}. Choose one of {', '.join(WRITERS)}.")
    return WRITERS[file_format](_records(kb, collection))


def _records(kb: "KnowledgeBase", collection: str | None) -> list[Record]:
    with kb.database.read() as session:
        if collection and session.get(CollectionRow, collection) is None:
            names = ", ".join(session.scalars(select(CollectionRow.name))) or "none yet"
            raise ThreadQAError(f"There is no collection {collection!r}. The collections are: {names}.")
        rows = [row for row in live_entries(session) if collection in (None, row.collection)]
        sources = session.scalars(select(SourceRow).order_by(SourceRow.id))
        groups = [group for source in sources if collection in (None, source.collection) for group in source.synonyms]
    # Sources may share ids, which one file cannot.
    ids: dict[int | None, dict[str, str]] = defaultdict(dict)
    names_in_use, seen = Names(*(row.key for row in rows)), set()
    for row in rows:
        if row.key in seen:
            ids[row.source_id][row.key] = names_in_use.unique(row.key)
        seen.add(row.key)
    entries = [_record(renamed(row.entry, ids[row.source_id]), row.collection) for row in rows]
    return entries + [{"synonyms": group} for group in dict.fromkeys(map(tuple, groups))]


def _record(entry: FaqEntry, collection: str) -> Record:
    record = asdict(entry) | {"collection": collection != DEFAULT_COLLECTION and collection}
    return {name: value for name, value in record.items() if value}


def _jsonl(records: list[Record]) -> bytes:
    return "".join(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records).encode()


def _csv(records: list[Record]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(_table(records, is_inert=lambda cell: not FORMULA.match(cell)))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel assumes a Windows code page


def _xlsx(records: list[Record]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    rows = _table(records, is_inert=lambda cell: not (cell.startswith("'") and FORMULA.match(cell)))
    if too_long := next((row[0] for row in rows if max(map(len, row)) > CELL_CHARACTERS), None):
        raise ThreadQAError(f"Entry {too_long!r} is too long for a cell of Excel. Export to CSV or JSON Lines.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("FAQ")
    sheet.freeze_panes = "A2"
    for row in rows:
        cells = [WriteOnlyCell(sheet, clean(text)) for text in row]
        for cell in cells:
            cell.data_type, cell.number_format = "s", "@"
        sheet.append(cells)
    book.save(data := io.BytesIO())
    return data.getvalue()


def _table(records: list[Record], is_inert: Callable[[str], bool]) -> list[list[str]]:
    most = max((len(record.get("questions", ())) for record in records), default=1) or 1
    fields = [_HEADERS.get(name, name) for name in _FIELDS]
    rows = [["id", "question1", *fields, "synonyms", *(f"question{number}" for number in range(2, most + 1))]]
    for record in records:
        first, *others = record.get("questions", [""])
        prompts = [{"DisplayText": label, "QnaId": target} for label, target in record.get("prompts", ())]
        terms = ",".join('"{}"'.format(term.replace('"', '""')) for term in record.get("synonyms", ()))
        shown = record | {"prompts": json.dumps(prompts, ensure_ascii=False) if prompts else "", "synonyms": terms}
        cells = [record.get("id", ""), first, *(str(shown.get(name, "")) for name in (*_FIELDS, "synonyms")), *others]
        rows.append([cell if is_inert(cell) else f"'{cell}" for cell in cells] + [""] * (most - 1 - len(others)))
    return rows


WRITERS: dict[str, Callable[[list[Record]], bytes]] = {"jsonl": _jsonl, "csv": _csv, "xlsx": _xlsx}
