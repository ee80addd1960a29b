"""A table's rows, as blocks that make sense alone."""

from collections.abc import Iterator, Sequence

from qa_core.content import Block


def row_blocks(rows: Sequence[Sequence[Block]], *, has_header: bool) -> Iterator[Block]:
    """A merged cell is the same object in each of its places."""
    if len(rows) > 2 and len(rows[0]) > 1 and all(cell is rows[0][0] for cell in rows[0]):
        yield from (cell for cell in rows[0][:1] if cell.text)
        rows = rows[1:]
    has_header = has_header and len(rows) > 1
    headers = dict(enumerate(cell.text.rstrip(":") for cell in rows[0])) if has_header else {}
    for row in rows[has_header:]:
        cells = [(at, cell) for at, cell in enumerate(row) if cell.text and not (at and cell is row[at - 1])]
        texts = [f"{headers[at]}: {cell.text}" if headers.get(at) else cell.text for at, cell in cells]
        if len(texts) == 2 and not any(headers.values()):
            texts = [f"{texts[0].rstrip(':')}: {texts[1]}"]
        if texts:
            yield Block("row", "; ".join(texts), tuple(link for _, cell in cells for link in cell.links))
