"""PDF files: their lines of text and their ruled tables, page by page."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfplumber.utils.exceptions import PdfminerException

from qa_core.content import Block, Link
from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile, clean, one_line
from qa_core.ingest.formats.grid import row_blocks
from qa_core.ingest.formats.pdf_layout import Line, pdf_outline
from qa_core.ingest.links import Address
from qa_core.ingest.outline import read_outline

MOST_PAGES = 5000
MARGIN = 0.11  # of a page's height, at its top and bottom
_UNREADABLE = re.compile(r"\(cid:\d+\)|[\ue000-\uf8ff]")  # glyphs that stand for no character, such as icons

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of harmless faults in most real files


def read(file: SourceFile, options: ReadOptions) -> Contents:
    address = Address(file.name, options.base_url)
    lines: list[Line] = []
    pictures = []
    with _open(file) as pdf:
        if len(pdf.pages) > MOST_PAGES:
            raise ThreadQAError(f"It has {len(pdf.pages):,} pages, over the limit of {MOST_PAGES:,}. Split it.")
        for page in pdf.pages:
            found = list(_lines(page, address))
            if page.images and all(line.in_margin for line in found):
                pictures.append(page.page_number)
            lines += found
            page.close()
        if not lines or len(pictures) == len(pdf.pages):
            raise ThreadQAError("It has no text, so it is probably scanned. Run OCR on it, for example with ocrmypdf.")
    contents = read_outline(pdf_outline(lines), address, fallback_title=file.title)
    if pictures:
        place = f"page{'s' * (len(pictures) > 1)} {', '.join(map(str, pictures))}"
        contents.skips.append(Skip(file.name, "Only pictures, no text. If scanned, run OCR.", place, failed=False))
    return contents


def _open(file: SourceFile) -> pdfplumber.PDF:
    try:
        return pdfplumber.open(io.BytesIO(file.read()))
    except PdfminerException as error:
        if isinstance(error.args[0], PDFEncryptionError):
            raise ThreadQAError("It is encrypted. Save a copy without the password and import that.") from None
        raise


def _lines(page: Any, address: Address) -> Iterator[Line]:
    """In the order that the file draws them, which keeps columns apart."""
    tables = [table for table in page.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    pending = {table.bbox: rows for table in tables if (rows := _rows(table))}
    boxes, links = list(pending), page.hyperlinks
    words: list[dict[str, Any]] = []
    for word in page.extract_words(use_text_flow=True, return_chars=True, x_tolerance_ratio=0.15, y_tolerance=5):
        box = next((box for box in boxes if _is_inside(word, box)), None)
        if words and (box or not _is_beside(words[-1], word)):
            yield from _line(words, page, links, address)
            words = []
        if box is None:
            words.append(word)
        for row in pending.pop(box, ()):
            yield Line(row.text, page.page_number, row=row)
    yield from _line(words, page, links, address)


def _rows(table: Any) -> list[Block]:
    texts = ([(cell or "").replace("-\n", "-") for cell in row] for row in table.extract())
    cells = [[Block("paragraph", _readable(text)) for text in row] for row in texts]
    columns = [column for column in zip(*cells, strict=True) if any(cell.text for cell in column)]
    rows = [row for row in zip(*columns, strict=True) if any(cell.text for cell in row)]
    if len(columns) < 2 or len(rows) < 2:
        return []
    header_font = [char["fontname"] for char in table.page.chars if _is_inside(char, table.rows[0].bbox)]
    return list(row_blocks(rows, has_header=len(columns) > 2 or "bold" in "".join(header_font[-1:]).lower()))


def _line(words: list[dict[str, Any]], page: Any, hyperlinks: list[Any], address: Address) -> Iterator[Line]:
    if not (text := _readable(re.sub(r"^[\uf0a7\uf0b7\uf0d8\uf0fc] ", "• ", " ".join(word["text"] for word in words)))):
        return
    links = []
    for link in hyperlinks:
        box = (link["x0"], link["top"], link["x1"], link["bottom"])
        label = _readable(" ".join(word["text"] for word in words if _is_inside(word, box))).strip(".,")
        if label and (url := address.resolve(link["uri"])):
            links.append(Link(label, url))
    letters = [char for word in words for char in word["chars"] if char["text"].isalnum()] or words[0]["chars"]
    styles = Counter((round(char["size"] * 2) / 2, char["fontname"].rpartition("+")[2]) for char in letters)
    [((size, font), count)] = styles.most_common(1)
    top, bottom = words[0]["top"], words[0]["bottom"]
    yield Line(
        text,
        page.page_number,
        left=words[0]["x0"],
        right=words[-1]["x1"],
        top=top,
        size=size,
        font=font,
        is_uniform=count >= 0.9 * len(letters),
        in_margin=bottom < MARGIN * page.height or top > (1 - MARGIN) * page.height,
        links=tuple(links),
    )


def _readable(text: str) -> str:
    return one_line(_UNREADABLE.sub("", clean(text)))


def _is_inside(word: dict[str, Any], box: tuple[float, ...]) -> bool:
    left, top, right, bottom = box
    return left <= (word["x0"] + word["x1"]) / 2 <= right and top <= (word["top"] + word["bottom"]) / 2 <= bottom


def _is_beside(previous: dict[str, Any], word: dict[str, Any]) -> bool:
    overlap = min(previous["bottom"], word["bottom"]) - max(previous["top"], word["top"])
    return overlap > 0.4 * min(previous["height"], word["height"])
