"""CSV and TSV, with any common separator."""

import csv
import io
from itertools import islice

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, SourceFile
from qa_core.ingest.files import FILE_BYTES
from qa_core.ingest.formats.faq_columns import HEADER_WITHIN_ROWS, filled, find_columns
from qa_core.ingest.formats.faq_table import Sheet, read_sheets

SEPARATORS = "\t,;|"

csv.field_size_limit(FILE_BYTES)


def read(file: SourceFile, options: ReadOptions) -> Contents:
    text = file.text()
    separator = max(SEPARATORS, key=lambda separator: _fit(text, separator, options))
    return read_sheets(file, [Sheet(_rows(text, separator))], options)


def _fit(text: str, separator: str, options: ReadOptions) -> tuple[bool, int]:
    """Whether it reveals a header, then how many rows it splits evenly."""
    rows = list(islice(csv.reader(io.StringIO(text), delimiter=separator), 2 * HEADER_WITHIN_ROWS))
    widths = [len(row) for row in rows if len(filled(row)) > 1]
    evenness = max(map(widths.count, widths), default=0)
    try:
        find_columns(rows, options)
    except ThreadQAError:
        return False, evenness
    return True, evenness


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
