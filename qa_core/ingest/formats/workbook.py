"""Excel workbooks."""

import warnings
from collections import defaultdict
from datetime import datetime, time
from typing import Any

from openpyxl import load_workbook

from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile, clean
from qa_core.ingest.files import open_package
from qa_core.ingest.formats.faq_table import Sheet, read_sheets


def read(file: SourceFile, options: ReadOptions) -> Contents:
    with warnings.catch_warnings(action="ignore"):  # about features that would be lost on saving
        book = load_workbook(open_package(file), data_only=True, keep_links=False)
    visible = [Sheet(_rows(sheet), sheet.title) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    contents = read_sheets(file, visible, options)
    hidden = [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]
    contents.skips += [Skip(file.name, "It is hidden.", f"sheet {name}", failed=False) for name in hidden]
    return contents


def _rows(sheet: Any) -> list[list[str]]:
    values: dict[int, dict[int, str]] = defaultdict(dict)
    # The public iterators would create every empty cell up to the last formatted one, often a million rows down.
    for (row, column), cell in sheet._cells.items():
        if cell.value is not None and cell.data_type != "e":
            values[row][column] = _shown(cell)
    for merged in sheet.merged_cells.ranges:
        if text := values.get(merged.min_row, {}).get(merged.min_col):
            for row in range(merged.min_row, merged.max_row + 1):
                values[row][merged.min_col] = text
    rows = (values.get(row, {}) for row in range(1, max(values, default=0) + 1))
    return [[row.get(column, "") for column in range(1, max(row, default=0) + 1)] for row in rows]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{value * 100:.15g}%"
        currency = next((sign for sign in "€£¥₹$" if sign in cell.number_format.replace("[$", "")), "")
        return f"{currency}{value:,.2f}".removesuffix(".00") if currency else f"{value:.15g}"
    text = clean(str(value).replace("_x000D_\n", "\n"))  # as Excel writes a Windows line break
    target = cell.hyperlink and cell.hyperlink.target
    return f"{text} ({target})" if target and target.startswith("http") and target.rstrip("/") not in text else text
