"""From the winning hits to what the asker is shown."""

from collections.abc import Sequence

from qa_core.content import digest
from qa_core.documents.quotes import quote, with_context
from qa_core.faq.index import StoredEntry
from qa_core.patterns import Pattern
from qa_core.ranking.hit import Hit
from qa_core.ranking.scoring import SHOWN
from qa_core.reply import Candidate
from qa_core.search.snapshot import Snapshot
from qa_core.text import stems

_NUMBER = Pattern(r"(?<![\p{L}\d/-])\d+(?:[.,:]\d+)*(?![.)] )")


def entry_candidate(stored: StoredEntry, confidence: float) -> Candidate:
    entry = stored.entry
    return Candidate(
        source=entry.page or entry.id,
        text=entry.answer,
        confidence=confidence,
        title=entry.questions[0],
        collection=stored.collection,
        version=digest(entry.answer),
        entry_id=stored.id,
        link=entry.link,
        prompts=entry.prompts,
        always_person=entry.always_person,
        owner=entry.owner,
    )


def candidate(hit: Hit, question: str, snapshot: Snapshot, shown: str = "") -> Candidate:
    confidence = round(hit.confidence, 5)
    if hit.target.kind == "entry":
        return entry_candidate(snapshot.faq.entries[hit.target.id], confidence)
    stored = snapshot.documents[hit.target.id]
    passage = stored.indexed.passage
    around = snapshot.documents.around(stored.id)
    quoted = with_context(quote(passage, question, hit.sentence_scores, hit.extract, shown), passage, *around, shown)
    blocks = [block for part in (passage, *around) if part for block in part.blocks]
    return Candidate(
        source=stored.source,
        text=quoted.text,
        confidence=confidence,
        title=passage.title or stored.source,
        collection=stored.collection,
        version=digest(passage.text),
        passage_id=stored.id,
        span=quoted.span and quoted.text[slice(*quoted.span)],
        span_start=quoted.span and quoted.span[0],
        section=" / ".join(passage.headings) or None,
        page=passage.page,
        link=passage.link,
        links=tuple(
            link
            for block in blocks
            if _overlaps(block.text, quoted.text)
            for link in block.links
            if link.label in quoted.text
        ),
    )


def best_candidates(hits: Sequence[Hit], question: str, snapshot: Snapshot, shown: str = "") -> dict[Hit, Candidate]:
    """An entry found in a page and that page's section are one answer, and take one place."""
    chosen: dict[Hit, Candidate] = {}
    for hit in hits:
        found = candidate(hit, question, snapshot, shown)
        if not any(_same_section(found, other) or _same_section(other, found) for other in chosen.values()):
            chosen[hit] = found
        if len(chosen) == SHOWN:
            break
    return chosen


def disagree(first: Candidate, second: Candidate) -> bool:
    """Whether two answers give different figures, or different short spans, or one says yes and the other no."""
    if first.source == second.source:
        return False
    said = [one.span or one.text for one in (first, second)]
    figures = [set(_NUMBER.findall(text)) for text in said]
    if all(figures):
        return not (figures[0] <= figures[1] or figures[1] <= figures[0])
    terms = [stems(text) for text in said]
    if first.span and second.span and max(map(len, terms)) <= 6:
        return not set(terms[0]) & set(terms[1]) - {"the", "a", "your"}
    return {"".join(run[:1]) for run in terms} == {"yes", "no"}


def _overlaps(block: str, quoted: str) -> bool:
    return any(line in block for line in quoted.splitlines()) or block in quoted


def _same_section(entry: Candidate, passage: Candidate) -> bool:
    return entry.source == passage.source and bool(entry.entry_id) and (passage.section or "").endswith(entry.title)
