"""The sections of a page that are FAQ entries: a question that stands alone, over a short answer."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import groupby

from qa_core.content import Document, FaqEntry
from qa_core.ingest.answer_markdown import to_markdown
from qa_core.ingest.contents import Names, id_for, is_question
from qa_core.text import stem, words

ANSWER_CHARACTERS = 1500
_NUMBERING = re.compile(r"^\d{1,3}[.)]\s+")
_POINTING = {"it", "its", "this", "these", "those", "they", "them", "their", "here", "above", "below", "else", "that"}
_EMPTY_WORDS = """a about after all am an and another any anything apply are ask at available be before can contact
    cost costs could deadline decision did do does eligible expect find for from further get go got happen happens has
    have having help how i if in info information involved is issues it know learn like long look make makes many
    matter may me mean more much my need needed next no not now of on or other our out people problem problems process
    qualifies qualify question questions ready required requirements s should so start started step steps still stuck
    t take the then there to trouble up us use want was we what when where which who why will with work works would
    yes you your"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_ASKING_WORDS = """am any are aren can could did do does doesn don has have how i is isn may must shall should was we
    were what when where which who whom whose why will won would"""
_ASKING = frozenset(_ASKING_WORDS.split())
_ENGLISH = re.compile(r"\b(?:the|your?|with)\b")
_FAQ = re.compile(r"\bfaqs?\b|\bquestions\b|\bq ?& ?as?\b", re.IGNORECASE)


def page_entries(document: Document, marked: Collection[str]) -> list[FaqEntry]:
    """`marked` holds the headings that were written as "Q: ..."."""
    parents = {section.headings[:end] for section in document.sections for end in range(len(section.headings))}
    entries, ids, chosen = [], Names(), _faq_headings(document, marked)
    for headings, run in groupby(document.sections, key=lambda section: section.headings):
        sections = list(run)
        blocks = [block for section in sections for block in section.blocks]
        if headings in chosen and headings not in parents and sum(len(b.text) for b in blocks) <= ANSWER_CHARACTERS:
            question = _NUMBERING.sub("", headings[-1])
            key = f"{document.id}#{ids.unique(id_for(question))}"
            entries.append(FaqEntry(key, (question,), to_markdown(blocks), sections[0].link, page=document.id))
    return entries


def _faq_headings(document: Document, marked: Collection[str]) -> set[tuple[str, ...]]:
    """Among ordinary headings, a question leans on its page ("How do people dress?") unless it names the topic."""
    families = defaultdict(list)
    for headings in dict.fromkeys(section.headings for section in document.sections if section.headings):
        families[headings[:-1]].append(headings)
    topic, chosen = set(map(stem, _topic_words(document.title))), set()
    in_english = any(_ENGLISH.search(block.text) for section in document.sections for block in section.blocks)
    for parent, family in families.items():
        asking = [path for path in family if path[-1] in marked or _is_whole_question(path[-1], in_english)]
        is_faq = _FAQ.search(" ".join((document.title, *parent))) or 2 * len(asking) > max(len(family), 2)
        is_aside = parent and not _FAQ.search(document.title)  # a few questions at the end of a page on something
        for path in filter(lambda path: _names_its_subject(path[-1]), asking):
            own = set(map(stem, _topic_words(path[-1])))
            if path[-1] in marked or own & topic or (is_faq and (len(own) > 1 or not is_aside)):
                chosen.add(path)
    # The same question in two places, as under "Berlin" and "Lisbon", depends on where it stands.
    uses = Counter(path[-1].casefold() for family in families.values() for path in family)
    return {path for path in chosen if uses[path[-1].casefold()] == 1}


def _is_whole_question(heading: str, in_english: bool) -> bool:
    """Unlike "Use the printers?" under "How do I...?". Other languages are taken on trust."""
    return is_question(heading) and (not in_english or not _ASKING.isdisjoint(words(heading)))


def _names_its_subject(question: str) -> bool:
    """Unlike "How does it work?" or "What's next?"."""
    topic, found = _topic_words(question), _words(question)
    return len(topic) > 2 or (bool(topic) and len(found) > 1 and _POINTING.isdisjoint(found))


def _topic_words(text: str) -> list[str]:
    return [word for word in _words(text) if word not in _EMPTY and word not in _POINTING]


def _words(text: str) -> list[str]:
    return words(re.sub(r"\bIT\b", "technology", _NUMBERING.sub("", text)))
