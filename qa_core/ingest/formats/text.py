"""Plain text: paragraphs and lists, whether or not its lines were wrapped by hand."""

import re
from collections.abc import Iterator
from itertools import pairwise

from qa_core.content import Block
from qa_core.ingest.contents import Contents, ReadOptions, SourceFile, is_question, one_line
from qa_core.ingest.links import Address
from qa_core.ingest.outline import MINOR_LEVEL, Heading, Part, read_outline

WRAP_WIDTHS = range(50, 121)
TITLE_CHARACTERS = 80
ITEM = re.compile(r"\s*(?:[-*+–]\s|[•◦▪■●○‣·\uf0a7\uf0b7]|(\d{1,2})[.)]\s)\s*(?=\S)")
LABEL = re.compile(r"\s*(?:Q|A|Question|Answer) ?\d{0,3} ?[:：]")
_FIELD = re.compile(r"\s*[A-Z][\w ]{0,20}: ")
_DANGLING = re.compile(r"\b(?:the|a|an|your|of|to|for|with|at|and|or)$")
_UNDERLINE = re.compile(r"^(\S.*)\n(={3,}|-{3,})[ \t]*$", re.MULTILINE)
_RULE = re.compile(r"^[ \t]*[-=_*]{3,}[ \t]*$", re.MULTILINE)
STOPS = (".", "!", "?", ":", "。", "！", "？")


def read(file: SourceFile, options: ReadOptions) -> Contents:
    return read_outline(_outline(file.text()), Address(file.name, options.base_url), fallback_title=file.title)


def text_blocks(text: str) -> list[Block]:
    return [block for stanza in re.split(r"\n\s*\n", text) for block in _stanza_blocks(stanza)]


def item_block(text: str, depth: int = 0, number: int | str | None = None) -> Block:
    return Block("item", f"{'  ' * depth}{'•' if number is None else f'{number}.'} {text}")


def _outline(text: str) -> Iterator[Part]:
    opening, *rest = _UNDERLINE.split(text)
    yield from _with_headings(opening, may_have_title=True)
    for heading, underline, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        yield Heading(2 if underline[0] == "=" else 3, one_line(heading))
        yield from _with_headings(body)


def _with_headings(text: str, *, may_have_title: bool = False) -> Iterator[Part]:
    stanzas = list(filter(None, map(_stanza_blocks, re.split(r"\n\s*\n", _RULE.sub("", text)))))
    for position, (first, *others) in enumerate(stanzas):
        leads = first.kind == "paragraph" and (others or position + 1 < len(stanzas)) and not _FIELD.match(first.text)
        is_name = not others and len(first.text) <= TITLE_CHARACTERS and first.text[-1].isalnum()
        if leads and is_name and may_have_title and position == 0:
            yield Heading(1, first.text)
        elif leads and is_name and first.text.isupper():
            yield Heading(4, first.text)
        elif leads and _is_lone_question(first.text):
            yield Heading(MINOR_LEVEL, first.text)
        else:
            yield first
        yield from others


def _is_lone_question(text: str) -> bool:
    return len(text) <= 2 * TITLE_CHARACTERS and is_question(text) and not re.search(r"[.!:] ", text)


def _stanza_blocks(stanza: str) -> list[Block]:
    lines = [line.rstrip().expandtabs(4) for line in stanza.split("\n") if line.strip()]
    width = max((len(line) for line in lines if " " in line.strip() and len(line) < WRAP_WIDTHS.stop), default=0)
    joined = [[line] for line in lines[:1]]
    for previous, line in pairwise(lines):
        if _continues(previous, line, width):
            joined[-1].append(line)
        else:
            joined.append([line])
    blocks: list[Block] = []
    indents: list[int] = []
    for line in map(" ".join, joined):
        if item := ITEM.match(line):
            indent = len(line) - len(line.lstrip())
            indents = [*(outer for outer in indents if outer < indent), indent]
            blocks.append(item_block(one_line(line[item.end() :]), len(indents) - 1, item[1]))
        else:
            blocks.append(Block("paragraph", one_line(line)))
    return blocks


def _continues(previous: str, line: str, width: int) -> bool:
    """Whether the break before `line` is only a wrap."""
    if ITEM.match(line) or LABEL.match(line):
        return False
    first_word = line.split(maxsplit=1)[0]
    was_full = width in WRAP_WIDTHS and len(previous) <= width < len(previous) + len(first_word) + 4
    if previous.endswith(STOPS):
        return was_full and first_word[0].islower()
    if first_word[0].islower() and not first_word.startswith("http"):
        is_word_list = " " not in previous.strip() and " " not in line.strip()
        if line.startswith(" ") or not (is_word_list or ITEM.match(previous)):
            return True
    return bool(was_full or _DANGLING.search(previous[-8:])) and not _FIELD.match(line)
