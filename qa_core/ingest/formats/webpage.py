"""HTML pages without their navigation, including those of Confluence and Notion exports."""

import re

from lxml.html import HtmlElement

from qa_core.ingest.contents import Contents, ReadOptions, SourceFile, one_line
from qa_core.ingest.formats.html_outline import HEADINGS, html_outline, parse_html
from qa_core.ingest.links import Address
from qa_core.ingest.outline import Heading, read_outline

_MAIN = ("//*[@id='main-content'][*]", "//main", "//*[@role='main']", "//article", "//*[@id='content']", "//body")
_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog"}
_FURNITURE = re.compile(
    r"(?:(?:site|page|main|top|side|global|primary)[-_]?)?(?:nav(?:bar|igation)?|menu|sidebar|footer|breadcrumbs?)"
    r"|toc(?:-macro)?|table[-_]of[-_]contents|cookie[-_]\w+|skip[-_]?(?:link|nav)|headerlink|pagination|sr-only",
    re.IGNORECASE,
)


def read(file: SourceFile, options: ReadOptions) -> Contents:
    page = parse_html(file.text())
    if page.xpath("//*[@id='main-content']/..//h2[normalize-space()='Available Pages:']"):
        return Contents()  # the index of a Confluence space
    wiki_title = one_line(page.xpath("string(//*[@id='title-text'])")).split(" : ", 1)[-1]
    tab_title = one_line(page.xpath("string(//head/title)"))
    keywords = page.xpath("string(//meta[@name='keywords']/@content)").split(",")
    main = next((found[0] for path in _MAIN if len(found := page.xpath(path)) == 1), page)
    for element in [element for element in main.iterdescendants() if _is_furniture(element, main)]:
        element.drop_tree()
    for button in main.xpath(".//button[@aria-expanded or @aria-controls or @data-toggle]"):
        if next(button.iterancestors(*HEADINGS), None) is None:
            button.tag = "summary"
    address = Address(file.name, options.base_url)
    parts = html_outline(main, address)
    first = next((part.text for part in parts if isinstance(part, Heading) and part.level == 1), "")
    return read_outline(
        parts,
        address,
        title=wiki_title or (first if first and first in tab_title else tab_title),
        fallback_title=file.title,
        keywords=tuple(filter(None, map(one_line, keywords))),
    )


def _is_furniture(element: HtmlElement, main: HtmlElement) -> bool:
    if element.tag in HEADINGS or element.tag == "section" or element.find(".//h1") is not None:
        return False
    if element.tag in ("header", "footer", "aside"):
        if main.tag == "body" and next(element.iterancestors("article", "section"), None) is None:
            return True
    elif element.tag == "button" and not set(element.attrib) - {"class", "type", "title", "aria-label"}:
        return "?" not in element.text_content() and next(element.iterancestors(*HEADINGS), None) is None
    names = f"{element.get('class', '')} {element.get('id', '')}".split()
    return element.get("role") in _ROLES or any(map(_FURNITURE.fullmatch, names))
