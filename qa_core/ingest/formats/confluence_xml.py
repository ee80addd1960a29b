"""The entities.xml of a Confluence space export. Its HTML export is read as web pages."""

import re
from html import escape
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile
from qa_core.ingest.formats.html_outline import html_outline, parse_html
from qa_core.ingest.links import Address
from qa_core.ingest.outline import read_outline

_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\] ?>", re.DOTALL)
_SELF_CLOSED = re.compile(r"<((?:ac|ri):[\w-]+)([^<>]*)/>")
_AS_HTML = {"ac:plain-text-body": "pre", "ac:task-list": "ul", "ac:task": "li"}
_UNSEEN = ("ac:parameter", "ac:task-id", "ac:task-uuid", "ac:task-status", "ac:placeholder", "ac:adf-attribute")


def read(file: SourceFile, options: ReadOptions) -> Contents:
    root = etree.fromstring(file.text().encode(), etree.XMLParser(resolve_entities=False, huge_tree=True))
    pages = {page.findtext("id"): page for page in root.xpath("object[@class='Page' or @class='BlogPost']")}
    bodies = {_value(body, "content"): _value(body, "body") for body in root.xpath("object[@class='BodyContent']")}
    limits = root.xpath("object[@class='ContentPermissionSet']")
    restricted = {_value(limit, "owningContent") for limit in limits if _value(limit, "type") == "View"}
    contents = Contents()
    for key, page in pages.items():
        if _value(page, "contentStatus") != "current" or _value(page, "originalVersion"):
            continue
        title = _value(page, "title")
        if restricted & _lineage(key, pages):
            contents.skips.append(Skip(file.name, "Only some people may view it.", f"page {title!r}", failed=False))
            contents.withdrawn = True
            continue
        link = options.base_url and f"{options.base_url}pages/viewpage.action?pageId={key}"
        address = Address(key, options.base_url, link)
        parts = html_outline(_as_html(bodies.get(key, "")), address)
        contents.extend(read_outline(parts, address, title=title, fallback_title=""))
    return contents


def _value(entity: Any, name: str) -> str:
    return entity.xpath("string(property[@name=$name])", name=name).strip()


def _lineage(key: str, pages: dict[str, Any]) -> set[str]:
    """A page and its ancestors, whose restrictions it inherits."""
    found = set()
    while key in pages and key not in found:
        found.add(key)
        key = _value(pages[key], "parent")
    return found


def _as_html(storage: str) -> HtmlElement:
    page = parse_html(_SELF_CLOSED.sub(r"<\1\2></\1>", _CDATA.sub(lambda text: escape(text[1]), storage)))
    for element in list(page.iter()):
        if element.tag == "ac:parameter" and element.get("ac:name") == "title":
            element.tag = "summary" if element.getparent().get("ac:name") == "expand" else "span"
        elif element.tag in _UNSEEN:
            element.drop_tree()
        elif element.tag == "ri:page" and not element.getparent().text_content().strip():
            element.text = element.get("ri:content-title")
        elif element.tag == "time":
            element.text = element.get("datetime", "") + (element.text or "")
        elif element.tag == "ac:structured-macro" and element.get("ac:name") == "expand":
            element.tag = "details"
        else:
            element.tag = _AS_HTML.get(element.tag, element.tag.replace(":", "-"))
    return page
