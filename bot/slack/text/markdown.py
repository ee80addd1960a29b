"""Markdown to rich text."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.slack.text.rich import Line, Run

WIDEST_GRID = 60  # wider than this, a table in fixed-width type wraps
_LONGEST_SOURCE = 20_000  # far more than a message can show
_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "code_inline": "code"}
_BOLD = Run("", frozenset({"bold"}))
_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def markdown_lines(markdown: str) -> list[Line]:
    return list(_lines(SyntaxTreeNode(_parser.parse(markdown[:_LONGEST_SOURCE])), Line(()), depth=0))


def _lines(parent: SyntaxTreeNode, shape: Line, depth: int) -> Iterator[Line]:
    for node in parent.children:
        if node.type in ("paragraph", "heading"):
            yield replace(shape, runs=tuple(_runs(node, _BOLD if node.type == "heading" else Run(""))))
        elif node.type in ("fence", "code_block"):
            yield Line((Run(node.content.rstrip("\n")),), "code")
        elif node.type == "blockquote":
            yield from _lines(node, Line((), "quote"), depth)
        elif node.type == "table":
            yield from _table(node)
        elif node.type in ("bullet_list", "ordered_list"):
            for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                yield from _lines(
                    item, Line((), "item", depth, number if node.type == "ordered_list" else None), depth + 1
                )
        if shape.kind == "item":
            shape = Line(())  # an item's later paragraphs take no marker of their own


def _runs(parent: SyntaxTreeNode, around: Run) -> Iterator[Run]:
    for node in parent.children:
        run = around
        if node.type in _STYLES:
            run = replace(run, styles=run.styles | {_STYLES[node.type]})
        if address := node.attrs.get("href") or node.attrs.get("src"):
            run = replace(run, url=run.url or str(address))
        if node.type in ("softbreak", "hardbreak"):
            yield Run("\n")
        elif node.children:
            yield from _runs(node, run)
        elif node.type == "image":
            yield replace(run, text="image")
        elif node.token and node.content:
            yield replace(run, text=node.content if node.type == "code_inline" else _break_lines(node.content))


def _break_lines(text: str) -> str:
    return re.sub(r"<br ?/?>", "\n", text)


def _table(table: SyntaxTreeNode) -> Iterator[Line]:
    """Slack has no table inside rich text: a narrow one becomes a grid, any other a list with a row an item."""
    rows = [[tuple(_runs(cell, Run(""))) for cell in row.children] for part in table.children for row in part.children]
    texts = [["".join(run.text for run in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    has_links = any(run.link for row in rows for cell in row for run in cell)
    if len(rows) == 1 or (sum(widths) + 2 * len(widths) <= WIDEST_GRID and not has_links):
        texts.insert(1, ["-" * width for width in widths])
        grid = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)
        yield Line((Run("\n".join(grid)),), "code")
        return
    for row in rows[1:]:
        runs: list[Run] = []
        for header, cell in zip(texts[0], row, strict=True):
            if cell:
                runs += [Run("; " if runs else ""), replace(_BOLD, text=header and f"{header}: "), *cell]
        yield Line(tuple(runs), "item")
