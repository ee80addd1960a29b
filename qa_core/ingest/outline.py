"""From a page's headings and blocks, in reading order, to a document and the FAQ entries in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from qa_core.content import Block, Document, Section
from qa_core.ingest.contents import Contents, Names, is_question, slug
from qa_core.ingest.links import Address
from qa_core.ingest.page_faq import page_entries

MINOR_LEVEL = 7  # of a line that acts as a heading, below every real one
QUESTION_CHARACTERS = 300
_QUESTION_MARK = re.compile(r"(?:• |\d+[.)] )?(?:Q|Question) ?\d{0,3} ?[:：.)]\s+", re.IGNORECASE)
_ANSWER_MARK = re.compile(r"(?:^\s*(?:• )?(?:A|Answer) ?\d{0,3} ?[:：.)]|;? (?:A|Answer) ?\d{0,3}[:：])(?:\s+|$)")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str  # an empty one only closes the section of its level
    anchor: str | None = None


@dataclass(frozen=True)
class PageStart:
    number: int


Part = Heading | Block | PageStart


def read_outline(
    parts: Iterable[Part], address: Address, *, title: str = "", fallback_title: str, keywords: tuple[str, ...] = ()
) -> Contents:
    marked: set[str] = set()
    outline = list(_marked_questions(list(parts), marked))
    first = next((part for part in outline if not isinstance(part, PageStart)), None)
    if isinstance(first, Heading) and _is_title(first, outline, title):
        title = first.text
        outline[outline.index(first)] = Heading(first.level, "")
    sections = tuple(_sections(outline, address))
    if not sections:
        return Contents()
    document = Document(address.name, title or fallback_title, sections, keywords)
    return Contents(page_entries(document, marked), [document])


def _sections(parts: Iterable[Part], address: Address) -> Iterator[Section]:
    path: list[Heading] = []
    blocks: list[Block] = []
    page, anchors, bare = None, Names(), False
    for part in (*parts, Heading(0, "")):
        if isinstance(part, Block):
            blocks.append(part)
            bare = False
            continue
        if bare and isinstance(part, Heading) and part.level <= path[-1].level:
            # A heading over nothing still says something.
            blocks.append(Block("paragraph", path.pop().text))
        if blocks:
            anchor = f"page={page}" if page else next((head.anchor for head in path[::-1] if head.anchor), None)
            yield Section(tuple(head.text for head in path), tuple(blocks), address.section(anchor), page)
            blocks = []
        if isinstance(part, PageStart):
            page = part.number
            continue
        path = [head for head in path if head.level < part.level]
        if bare := bool(part.text):
            path.append(replace(part, anchor=part.anchor and anchors.unique(part.anchor)))


def _is_title(heading: Heading, outline: list[Part], title: str) -> bool:
    if title:
        return slug(heading.text) == slug(title)
    if is_question(heading.text) and heading.level > 1:
        return False
    rivals = [part for part in outline if isinstance(part, Heading) and part.text and part.level <= heading.level]
    return len(rivals) == 1


def _marked_questions(parts: Sequence[Part], marked: set[str]) -> Iterator[Part]:
    """Turns "Q: ..." into a heading, noting it in `marked`, and drops the "A:" that follows."""
    asked = False
    for part, following in zip_longest(parts, parts[1:]):
        if isinstance(part, PageStart):
            yield part
            continue
        links = part.links if isinstance(part, Block) else ()
        if pair := _question_and_answer(part, following):
            question, answer = pair
            marked.add(question)
            yield replace(part, text=question) if isinstance(part, Heading) else Heading(MINOR_LEVEL + 1, question)
            asked = not answer
        elif asked and (mark := _ANSWER_MARK.match(part.text)):
            answer, asked = part.text[mark.end() :], False
        else:
            answer, asked = "", isinstance(part, Heading) and is_question(part.text)
            yield part
        if answer:
            yield Block("paragraph", answer, links)


def _question_and_answer(part: Heading | Block, following: Part | None) -> tuple[str, str] | None:
    mark = _QUESTION_MARK.match(part.text)
    if mark is None or (isinstance(part, Block) and part.kind == "code"):
        return None
    question, *answer = _ANSWER_MARK.split(part.text[mark.end() :], maxsplit=1)
    is_answered = answer or (isinstance(following, Block) and _ANSWER_MARK.match(following.text))
    if 0 < len(question) <= QUESTION_CHARACTERS and (is_answered or is_question(question)):
        return question, "".join(answer)
    return None
