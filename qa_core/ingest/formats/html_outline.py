"""The headings and blocks of an HTML element. Markdown and Word files come this way too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lxml.html import HtmlElement, HTMLParser, document_fromstring

from qa_core.content import Block, Link
from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import clean, is_question, one_line
from qa_core.ingest.formats.grid import row_blocks
from qa_core.ingest.formats.text import item_block
from qa_core.ingest.links import Address
from qa_core.ingest.outline import MINOR_LEVEL, QUESTION_CHARACTERS, Heading

BOLD_HEADING_CHARACTERS = 100
WIDEST_SPAN = 50
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCK_TAGS = """address article aside blockquote body br caption center dd details div dl fieldset figcaption figure
    footer form header hr li main p section summary table tbody td tfoot th thead tr"""
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_UNSEEN = frozenset(("script", "style", "template", "noscript", "svg", "iframe", "select", "head", "nav", "video"))
_INVISIBLE = re.compile("[\u00ad\u200b\u2060]")


def parse_html(markup: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = document_fromstring(markup.encode() + b"<p>", parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise ThreadQAError(f"Its HTML cannot be read past line {fatal[0].line}: {fatal[0].message}. Simplify it.")
    return root


def html_outline(element: HtmlElement, address: Address) -> list[Heading | Block]:
    walker = _Walker(address)
    walker.children(element)
    walker.flush()
    return walker.parts


@dataclass
class _List:
    number: int | None  # of the next item
    item_open: bool = False  # the current item has its marker already


class _Walker:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.parts: list[Heading | Block] = []
        self.runs: list[tuple[str, bool]] = []  # the open line's pieces, and whether each is bold
        self.links: list[Link] = []
        self.lists: list[_List] = []
        self.bold = 0

    def children(self, element: HtmlElement) -> None:
        self.runs.append((element.text or "", self.bold > 0))
        for child in element:
            if isinstance(child.tag, str) and child.tag not in _UNSEEN:
                self.visit(child)
            self.runs.append((child.tail or "", self.bold > 0))

    def visit(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag in HEADINGS or tag in ("summary", "dt"):
            self.heading(element)
        elif tag in ("ul", "ol"):
            self.flush()
            start = element.get("start", "1")
            self.lists.append(_List((int(start) if start.isdecimal() else 1) if tag == "ol" else None))
            self.children(element)
            self.flush()
            self.lists.pop()
        elif tag == "pre":
            self.code(element)
        elif tag == "table" and not _is_layout(element):
            self.table(element)
        elif tag in _BLOCKS:
            self.block(element)
        else:
            self.inline(element)

    def block(self, element: HtmlElement) -> None:
        self.flush()
        if element.tag == "li" and self.lists:
            self.lists[-1].item_open = False
        self.children(element)
        self.flush()
        if element.tag in ("details", "dl") and not element.xpath("|".join(f".//{tag}" for tag in HEADINGS)):
            self.parts.append(Heading(MINOR_LEVEL, ""))

    def inline(self, element: HtmlElement) -> None:
        start, is_bold = len(self.runs), element.tag in ("b", "strong")
        if element.tag == "sup" and element.text_content().strip().isdigit():
            # A footnote's number must not become part of the number or word before it.
            self.runs.append((element.text_content().translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")), False))
            return
        if element.tag in ("s", "del", "strike"):
            return
        self.bold += is_bold
        self.children(element)
        self.bold -= is_bold
        if element.tag == "a" and (url := self.address.resolve(element.get("href", ""))):
            label = _joined(self.runs[start:])
            self.links += [Link(label, url)] if label else []

    def heading(self, element: HtmlElement) -> None:
        self.flush()
        text = self.line(element).text.strip("¶ ")
        level = int(element.tag[1]) if element.tag in HEADINGS else MINOR_LEVEL
        if len(text) > QUESTION_CHARACTERS:
            self.parts.append(self.line(element))
        elif text:
            anchors = element.xpath(
                "@id | .//@id | .//a/@name | self::*[not(preceding-sibling::*)]/parent::section/@id"
            )
            self.parts.append(Heading(level, text, str(anchors[0]) if anchors else None))

    def code(self, element: HtmlElement) -> None:
        self.flush()
        for line_break in element.iter("br"):
            line_break.tail = "\n" + (line_break.tail or "")
        if text := clean(element.text_content()).lstrip("\n").rstrip():
            self.parts.append(Block("code", text))

    def table(self, element: HtmlElement) -> None:
        self.flush()
        self.parts += filter(lambda block: block.text, map(self.line, element.findall("caption")))
        rows = [row.xpath("td|th") for row in element.xpath("tr|*/tr")]
        first = [cell for cell in rows[0] if cell.text_content().strip()]
        marked = all(cell.tag == "th" or cell.xpath(".//b|.//strong|ancestor::thead") for cell in first)
        self.parts += row_blocks(list(self.grid(rows)), has_header=marked or len(rows[0]) > 2)

    def grid(self, rows: list[list[HtmlElement]]) -> Iterator[list[Block]]:
        """A merged cell stands in each place that it covers."""
        ahead: dict[tuple[int, int], Block] = {}
        for top, cells in enumerate(rows):
            row: list[Block] = []
            for cell in (*cells, None):
                while (top, len(row)) in ahead:
                    row.append(ahead.pop((top, len(row))))
                if cell is not None:
                    value, across, down = self.line(cell), _span(cell, "colspan"), _span(cell, "rowspan")
                    ahead |= {(top + y, len(row) + x): value for y in range(1, down) for x in range(across)}
                    row += [value] * across
            yield row

    def line(self, element: HtmlElement) -> Block:
        parts = html_outline(element, self.address)
        links = tuple(link for part in parts if isinstance(part, Block) for link in part.links)
        return Block("paragraph", one_line(" ".join(part.text for part in parts)), links)

    def flush(self) -> None:
        runs, links = self.runs, self.links
        self.runs, self.links = [], []
        if not (text := _joined(runs)):
            return
        if self.lists:
            self.item(text, tuple(links))
            return
        plain = next((at for at, (piece, bold) in enumerate(runs) if not bold and piece.strip(" \n\xa0?")), len(runs))
        lead, rest = _joined(runs[:plain]), _joined(runs[plain:])
        if _acts_as_heading(lead, rest) and not any(link.label in lead for link in links):
            self.parts.append(Heading(MINOR_LEVEL, lead))
            text = rest
        if text:
            self.parts.append(Block("paragraph", text, tuple(links)))

    def item(self, text: str, links: tuple[Link, ...]) -> None:
        current, last = self.lists[-1], self.parts[-1] if self.parts else None
        if not current.item_open:
            text = re.sub(r"^\[[ xX]\] ", "", text)
            self.parts.append(replace(item_block(text, len(self.lists) - 1, current.number), links=links))
            current.item_open = True
            current.number = None if current.number is None else current.number + 1
        elif isinstance(last, Block) and last.kind == "item" and not last.text.startswith("  " * len(self.lists)):
            self.parts[-1] = Block("item", f"{last.text} {text}", last.links + links)
        else:
            self.parts.append(Block("paragraph", text, links))


def _acts_as_heading(bold: str, rest: str) -> bool:
    if is_question(bold):
        return len(bold) <= QUESTION_CHARACTERS and not rest[:1].islower()
    return not rest and 0 < len(bold) <= BOLD_HEADING_CHARACTERS and not bold.endswith((".", "!", ":", ","))


def _joined(runs: list[tuple[str, bool]]) -> str:
    text = "".join(piece for piece, _ in runs)
    return one_line(_INVISIBLE.sub("", clean(text))) if text.strip() else ""


def _is_layout(table: HtmlElement) -> bool:
    is_grid = table.xpath("(tr|*/tr)/*[2]") and not table.xpath(".//table|.//td//h1|.//td//h2|.//td//pre")
    return not is_grid or table.get("role") == "presentation"


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), WIDEST_SPAN) if value.isdecimal() else 1
