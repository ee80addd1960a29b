"""The sections of a page that are FAQ entries: a question that stands alone, over a short answer."""

import re
from collections.abc import Sequence
from itertools import groupby

from qa_core.content import Block, Document, FaqEntry
from qa_core.ingest.contents import Names, id_for
from qa_core.text import words

ANSWER_CHARACTERS = 1500
_NUMBERING = re.compile(r"^\d{1,3}[.)]\s+")
_POINTING = {"it", "its", "this", "these", "those", "they", "them", "their", "here", "above", "below", "else", "that"}
_EMPTY_WORDS = """a about after all am an and another any anything are ask at be before can contact could did do does
    expect find for from further get go got happen happens has have having help how i if in info information involved
    is issues it know learn matter may me mean more my need needed next no not now of on or other our out problem
    problems question questions ready s should so start started step steps still stuck t take the then there to trouble
    up us use want was we what when where which who why will with work works would yes you your"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_MARKUP = re.compile(
    r"[*`]|(?<!\w)_|_(?!\w)|\\(?=[^\w\s])|<(?=[A-Za-z/!])|\](?=\()|^[#>+-](?=[\s#])|~(?=~)|&(?=#?\w+;)"
)
_URL = re.compile(r"(https?://\S+)")


def page_entries(document: Document) -> list[FaqEntry]:
    parents = {section.headings[:end] for section in document.sections for end in range(len(section.headings))}
    entries, ids = [], Names()
    for headings, run in groupby(document.sections, key=lambda section: section.headings):
        question = _NUMBERING.sub("", headings[-1]) if headings else ""
        if headings in parents or not stands_alone(question):
            continue
        sections = list(run)
        blocks = [block for section in sections for block in section.blocks]
        if sum(len(block.text) for block in blocks) <= ANSWER_CHARACTERS:
            key = f"{document.id}#{ids.unique(id_for(question))}"
            entries.append(FaqEntry(key, (question,), to_markdown(blocks), sections[0].link, page=document.id))
    return entries


def stands_alone(question: str) -> bool:
    """Whether it is a question that names its subject, unlike "How does it work?" or "What's next?"."""
    if not question.endswith(("?", "？", "؟")):
        return False
    found = words(re.sub(r"\bIT\b", "technology", question))
    topic = [position for position, word in enumerate(found) if word not in _EMPTY and word not in _POINTING]
    if len(found) < 3 or not topic:
        return False
    return len(topic) > 2 or not _POINTING.intersection(found)


def to_markdown(blocks: Sequence[Block]) -> str:
    runs = groupby(blocks, key=lambda block: block.kind in ("item", "row"))
    return "\n\n".join(("\n" if is_list else "\n\n").join(map(_block_markdown, run)) for is_list, run in runs)


def _block_markdown(block: Block) -> str:
    if block.kind == "code":
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block.text)), default=0))
        return f"{fence}\n{block.text}\n{fence}"
    done, rest = "- " if block.kind == "row" else "", block.text
    if item := block.kind == "item" and re.match(r"( *)(•|\d+\.) ", rest):
        done, rest = f"{item[1] * 2}{item[2].replace('•', '-')} ", rest[item.end() :]
    for label, url in block.links:
        before, found, after = rest.partition(label)
        if found and label != url:
            target = url.replace("(", "%28").replace(")", "%29")
            done, rest = f"{done}{escape_markdown(before)}[{escape_markdown(label)}]({target})", after
    return done + escape_markdown(rest)


def escape_markdown(text: str) -> str:
    pieces = _URL.split(text)
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)
