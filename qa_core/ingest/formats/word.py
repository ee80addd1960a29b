"""Word documents."""

import re
from collections import Counter
from typing import Any

import mammoth
from mammoth import documents, transforms

from qa_core.ingest.contents import Contents, ReadOptions, SourceFile, is_question, one_line
from qa_core.ingest.files import open_package
from qa_core.ingest.formats.html_outline import BOLD_HEADING_CHARACTERS, html_outline, parse_html
from qa_core.ingest.links import Address
from qa_core.ingest.outline import QUESTION_CHARACTERS, read_outline

USUAL_POINTS = 11
STYLES = """
p[style-name='Title'] => h1.title:fresh
p[style-name^='toc'] => !
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
"""


def read(file: SourceFile, options: ReadOptions) -> Contents:
    converted = mammoth.convert_to_html(
        open_package(file),
        style_map=STYLES,
        include_embedded_style_map=False,
        convert_image=lambda image: [],
        transform_document=_with_heading_styles,
    )
    page = parse_html(converted.value)
    for element in page.xpath("//a[@id][not(@href)]"):
        element.drop_tag()  # a bookmark is no anchor in a downloaded file
    for back_link in page.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"):
        back_link.drop_tree()
    title = ""
    for heading in page.xpath("//h1[@class='title']")[:1]:
        title = one_line(heading.text_content())
        heading.drop_tree()
    address = Address(file.name, options.base_url)
    return read_outline(html_outline(page, address), address, title=title, fallback_title=file.title)


def _with_heading_styles(document: Any) -> Any:
    """Many people make a heading by enlarging a line, or by giving a heading's style to its letters only."""
    sizes: Counter[float] = Counter()
    for run in transforms.get_descendants_of_type(document, documents.Run):
        sizes[run.font_size or USUAL_POINTS] += len(_text(run))
    body = max(sizes, key=sizes.__getitem__, default=USUAL_POINTS)
    larger = sorted((size for size in sizes if size >= body + 1), reverse=True)

    def restyle(paragraph: Any) -> Any:
        runs = [run for run in transforms.get_descendants_of_type(paragraph, documents.Run) if _text(run).strip()]
        text = _text(paragraph).strip()
        is_styled = re.match("(?i)heading|title|toc", paragraph.style_name or "")
        longest = QUESTION_CHARACTERS if is_question(text) else BOLD_HEADING_CHARACTERS
        if is_styled or paragraph.numbering or not 0 < len(text) <= longest or text.endswith("."):
            return paragraph
        if all(style := re.match(r"(?i)heading (\d)", run.style_name or "") for run in runs) and runs and style:
            return paragraph.copy(style_id=f"Heading{style[1]}")
        if (size := min((run.font_size or 0 for run in runs), default=0)) in larger:
            return paragraph.copy(style_id=f"Heading{min(larger.index(size) + 1, 6)}")
        return paragraph

    children = [restyle(child) if isinstance(child, documents.Paragraph) else child for child in document.children]
    return document.copy(children=children)


def _text(element: Any) -> str:
    return "".join(text.value for text in transforms.get_descendants_of_type(element, documents.Text))
