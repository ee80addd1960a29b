"""CSV and TSV, with any common separator."""

import csv
import io
from collections.abc import Callable
from itertools import islice

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, SourceFile
from qa_core.ingest.files import FILE_BYTES
from qa_core.ingest.formats.faq_columns import HEADER_WITHIN_ROWS, filled, find_columns
from qa_core.ingest.formats.faq_table import Sheet, read_sheets

SEPARATORS = "\t,;|"

csv.field_size_limit(FILE_BYTES)


def read(file: SourceFile, options: ReadOptions) -> Contents:
    def has_header(rows: list[list[str]]) -> bool:
        try:
            find_columns(rows, options)
        except ThreadQAError:
            return False
        return True

    return read_sheets(file, [Sheet(table_rows(file.text(), has_header))], options)


def table_rows(text: str, has_header: Callable[[list[list[str]]], bool]) -> list[list[str]]:
    """Split at the separator that reveals a header, or else at the one that splits most rows evenly."""

    def fit(separator: str) -> tuple[bool, int]:
        rows = list(islice(csv.reader(io.StringIO(text), delimiter=separator), 2 * HEADER_WITHIN_ROWS))
        widths = [len(row) for row in rows if len(filled(row)) > 1]
        return has_header(rows), max(map(widths.count, widths), default=0)

    return _rows(text, max(SEPARATORS, key=fit))


def _rows(text: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows += csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error:
        if separator == "\t":  # Azure and Google Sheets never quote a TSV's cells, so a quote is just text
            return list(csv.reader(io.StringIO(text), delimiter=separator, quoting=csv.QUOTE_NONE))
        raise ThreadQAError(
            f'Row {len(rows) + 1} has a quote that is not closed, or text after a closing quote. Write "" for a quote.'
        ) from None
    return rows
