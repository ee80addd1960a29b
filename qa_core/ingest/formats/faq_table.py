"""Rows of questions and answers, from a spreadsheet or from the export of another FAQ product."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from qa_core.content import Block
from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile, is_substantial, one_line
from qa_core.ingest.formats.faq_cells import read_date, row_record
from qa_core.ingest.formats.faq_columns import Columns, NoColumnsError, Row, filled, find_columns, header_name
from qa_core.ingest.formats.grid import row_blocks
from qa_core.ingest.formats.records import CLIENT_FILTER, read_records
from qa_core.ingest.links import Address
from qa_core.ingest.outline import read_outline

_NOTION_DATABASE = re.compile(r" [0-9a-f]{32}(_all)?\.csv$")


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[Row]
    name: str | None = None  # in a workbook

    def place(self, position: int) -> str:
        return f"row {position + 1}" if self.name is None else f"sheet {self.name}, row {position + 1}"


def read_sheets(file: SourceFile, sheets: Sequence[Sheet], options: ReadOptions) -> Contents:
    address = Address(file.name, options.base_url)
    entries = _Entries(address)
    unclear: list[tuple[Sheet, NoColumnsError]] = []
    for sheet in sheets:
        top = next((position for position, row in enumerate(sheet.rows) if filled(row)), None)
        names = [] if top is None else [header_name(cell) for cell in sheet.rows[top] if cell.strip()]
        if top is None or names == ["key", "value"]:  # Azure's settings
            continue
        if names == ["synonyms"]:
            entries.records += _synonyms(sheet, top)
            continue
        try:
            entries.add_sheet(sheet, find_columns(sheet.rows, options))
        except NoColumnsError as error:
            if _NOTION_DATABASE.search(file.name):
                cells = [[Block("paragraph", one_line(cell)) for cell in row] for row in sheet.rows]
                return read_outline(row_blocks(cells, has_header=True), address, fallback_title=file.title)
            unclear.append((sheet, error))
    if unclear and not entries.records:
        raise unclear[0][1]
    contents = read_records(entries.records, address)
    contents.skips += entries.skips
    contents.spared |= entries.spared
    contents.skips += [Skip(file.name, str(error), f"sheet {sheet.name}", failed=False) for sheet, error in unclear]
    return contents


class _Entries:
    """Gathers the rows of each entry into one record."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.records: list[tuple[str, dict[str, Any]]] = []
        self.skips: list[Skip] = []
        self.spared: set[str] = set()
        self._groups: dict[tuple[Any, ...], tuple[str, dict[str, Any]]] = {}
        self._id_sheets: dict[str, str | None] = {}

    def add_sheet(self, sheet: Sheet, columns: Columns) -> None:
        header = sheet.rows[columns.header] if columns.header >= 0 else None
        for position, row in enumerate(sheet.rows):
            if position <= columns.header or row == header or not filled(row):
                continue
            try:
                self._add_row(row, columns, sheet, sheet.place(position))
            except ThreadQAError as error:
                self.skips.append(Skip(self.address.name, str(error), sheet.place(position)))
                self.spared.update(map(one_line, row))

    def _add_row(self, row: Row, columns: Columns, sheet: Sheet, place: str) -> None:
        if sheet.name is None and filled(row)[-1] >= columns.width:
            raise ThreadQAError("It has more cells than the header. Put quotes around text with separators.")
        record = row_record([*row, *[""] * columns.width], columns, self.address)
        if written := record.get("review_by"):
            record["review_by"] = read_date(written)
            if record["review_by"] is None:
                reason = f"Only its review date: {written[:40]!r} is not a clear date. Write it like 2030-04-25."
                self.skips.append(Skip(self.address.name, reason, place))
        if "client_filter" in record:
            self.skips.append(Skip(self.address.name, CLIENT_FILTER, place))
        elif record["questions"] or record["answer"]:
            self._add(record, sheet, place)
        elif "synonyms" in record:
            self.records.append((place, {"synonyms": _terms(record["synonyms"])}))

    def _add(self, record: dict[str, Any], sheet: Sheet, place: str) -> None:
        answer, key = record["answer"], record.get("id")
        if key:
            group: tuple[Any, ...] = (sheet.name, key)
            if self._id_sheets.setdefault(key, sheet.name) != sheet.name:
                record["id"] = f"{sheet.name}-{key}"
        else:
            group = (one_line(answer), None if is_substantial(answer) else tuple(record["questions"]), None)
        if not key and not (answer and record["questions"]):
            self.records.append((place, record))
            return
        earlier_place, earlier = self._groups.setdefault(group, (place, record))
        if earlier is record:
            self.records.append((place, record))
        elif answer and earlier["answer"] and one_line(answer) != one_line(earlier["answer"]):
            raise ThreadQAError(f"Its id {key!r} has another answer on {earlier_place}. Give each answer its own id.")
        else:
            earlier["questions"] += record["questions"]
            earlier |= {name: value for name, value in record.items() if not earlier.get(name)}


def _synonyms(sheet: Sheet, header: int) -> Iterator[tuple[str, dict[str, Any]]]:
    for position, row in enumerate(sheet.rows):
        if position > header and (terms := [row[at] for at in filled(row)]):
            yield sheet.place(position), {"synonyms": terms if terms[1:] else _terms(terms[0])}


def _terms(cell: str) -> list[str]:
    return next(csv.reader([one_line(cell)], skipinitialspace=True))
