"""Markdown, as written for people or for a site generator."""

import re
import tomllib
from html import escape
from typing import Any

import yaml
from lxml.html import HtmlElement, defs
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile, clean, one_line, slug
from qa_core.ingest.formats.html_outline import HEADINGS, html_outline, parse_html
from qa_core.ingest.formats.templates import expand_templates
from qa_core.ingest.links import Address
from qa_core.ingest.outline import read_outline

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w#\"'-])(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADING_ID = re.compile(r"[ \t]*\{ ?#+([^{}\s]+) ?\}")
_OPENING_TAG = re.compile(r"<([A-Za-z][\w-]*)[^<>=/]*>")
_LEFTOVER = re.compile(r"!?\[([^\[\]]+)\]\([^()\s]*\)|(?<![\w*/])\*\*(?=\w)|(?<=[.:!?])(?:\*\*|\\)(?=\s|$)")
_TABLE_RULE = re.compile(r"\|(?: ?:?-{3,}:? ?\|)+")
_TAGS = defs.tags | {"details", "summary", "main", "picture", "kbd", "mark", "template"}
_parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).use(footnote_plugin)
_parser.add_render_rule("footnote_ref", lambda *_: "")
_parser.add_render_rule("footnote_anchor", lambda *_: "")


def read(file: SourceFile, options: ReadOptions) -> Contents:
    front, body = _split_front_matter(file.text().replace("\xa0", " "))
    if front.get("draft") is True or front.get("published") is False:
        return Contents(
            skips=[Skip(file.name, "Its front matter marks it as unpublished.", failed=False)], withdrawn=True
        )
    address = Address(file.name, options.base_url, _words(front.get("permalink")) or None)
    introduction = _words(front.get("subtitle"))
    page = _render(f"{introduction}\n\n{expand_templates(body, front)}")
    title = _words(front.get("title"))
    keywords = front.get("keywords") or front.get("tags") or []
    keywords = keywords if isinstance(keywords, list) else _words(keywords).split(",")
    return read_outline(
        html_outline(page, address),
        address,
        title=title and one_line(_render(f"# {title}").text_content()),
        fallback_title=file.title,
        keywords=tuple(filter(None, map(_words, keywords))),
    )


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        front = yaml.load(match[2], yaml.CSafeLoader) if match[1] == "---" else tomllib.loads(match[2])
    except (yaml.YAMLError, ValueError) as error:
        raise ThreadQAError(f"Its front matter is not valid: {one_line(str(error))}. Correct it.") from None
    return (front or {}, text[match.end() :]) if isinstance(front, dict | None) else ({}, text)


def _render(source: str) -> HtmlElement:
    closed = set(re.findall(r"</([\w-]+)", source))

    def keep_placeholder(tag: re.Match[str]) -> str:
        """As in "ssh <your name>@host", which a browser would swallow."""
        return tag[0] if tag[1].lower() in _TAGS or tag[1] in closed else escape(tag[0])

    page = parse_html(_OPENING_TAG.sub(keep_placeholder, _parser.render(source)))
    _sweep(page)
    for heading in page.iter(*HEADINGS):
        last = heading[-1] if len(heading) else None
        text = (heading.text if last is None else last.tail) or ""
        if custom := _HEADING_ID.search(text):
            heading.set("id", custom[1])
            setattr(*((heading, "text") if last is None else (last, "tail")), _HEADING_ID.sub("", text))
        elif not heading.get("id"):
            heading.set("id", slug(heading.text_content()))
    return page


def _sweep(page: HtmlElement) -> None:
    """Markup that was mistyped, and so was not rendered, would otherwise reach an answer."""
    for text in page.xpath("//text()[not(ancestor::code or ancestor::pre)]"):
        swept = _LEFTOVER.sub(lambda match: match[1] or "", text)
        if swept != text:
            setattr(text.getparent(), "tail" if text.is_tail else "text", swept)
    for paragraph in page.xpath("//p[starts-with(., '|')]"):  # a table whose lines were joined
        for text in paragraph.xpath(".//text()"):
            swept = re.sub(r"\|\s+\|", "; ", _TABLE_RULE.sub("", text)).replace("|", " ")
            setattr(text.getparent(), "tail" if text.is_tail else "text", swept)


def _words(value: Any) -> str:
    return one_line(clean(str(value))) if isinstance(value, str | int | float) else ""
