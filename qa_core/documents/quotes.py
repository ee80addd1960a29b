"""Choosing the part of a passage to show, so that it makes sense alone."""

from dataclasses import dataclass

import numpy as np

from qa_core.documents.passages import Passage
from qa_core.documents.reader import Extract
from qa_core.patterns import Pattern
from qa_core.text import Span

QUOTE_CHARACTERS = 500
SENTENCE_SHARPNESS = 10
WORTH_READING = 0.08  # a sentence's chance, beside the best one's
MIN_SPAN_MARGIN, MIN_CERTAINTY = -8.0, 0.15  # below both, the reader has found nothing worth marking

# These are answered by a sentence, not by a name or a number.
_WANTS_SENTENCE = Pattern(
    r"(?:^|[.!?] )\W*(?:and |but |so )?(?:how (?:do|can|should|would) (?:i|we|you)\b|how to\b"
    r"|(?:is|are|am|do|does|can|could|may|should|must|will|would)\b(?!.*\b(?:or|what|when|where|who|which|how)\b))",
    ignore_case=True,
)


@dataclass(frozen=True)
class Quote:
    text: str
    span: Span | None = None


def wants_sentence(question: str) -> bool:
    return bool(_WANTS_SENTENCE.search(question))


def reading_window(passage: Passage, scores: np.ndarray) -> Span:
    """The likely sentences, with one more before them: it keeps the answer off the edge, and says who "it" is."""
    likely = np.flatnonzero(_chances(scores) >= WORTH_READING * _chances(scores).max())
    first = max(likely[0] - 1, 0)
    return passage.sentences[first][0][0] if first else 0, passage.sentences[likely[-1]][0][1]


def _chances(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(SENTENCE_SHARPNESS * (scores - scores.max()))
    return odds / odds.sum()


def unseen(passage: Passage, shown: str) -> list[bool]:
    return [passage.text[start:end].strip() not in shown for (start, end), _ in passage.sentences]


def quote(passage: Passage, question: str, scores: np.ndarray, extract: Extract | None, shown: str = "") -> Quote:
    """The run of whole sentences likeliest to hold the answer, leaving out those already `shown`."""
    spans = [span for span, _ in passage.sentences]
    chances = _chances(scores)
    if extract:
        chances += extract.by_sentence * (3 if extract.margin > 0 else 1)
    fresh = unseen(passage, shown)
    fresh = fresh if any(fresh) else [True] * len(spans)
    chosen = max(
        (_run(passage, first, fresh) for first in range(len(spans)) if fresh[first]),
        key=lambda run: chances[run].sum(),
    )
    text, starts = "", {}
    for index in chosen:
        if text:
            text += passage.text[spans[index - 1][1] : spans[index][0]] if index - 1 in starts else "\n"
        starts[index] = len(text)
        text += passage.text[slice(*spans[index])]
    if extract is None or (extract.margin < MIN_SPAN_MARGIN and extract.certainty < MIN_CERTAINTY):
        return Quote(text)

    start, end = extract.span
    touched = [index for index in chosen if spans[index][0] < end and start < spans[index][1]]
    if not touched:
        return Quote(text)
    first, last = touched[0], touched[-1]
    if wants_sentence(question):
        start, end = 0, len(passage.text)
    start = starts[first] + max(start - spans[first][0], 0)
    end = starts[last] + min(end, spans[last][1]) - spans[last][0]
    return Quote(text, (end - len(text[start:end].lstrip("• \n")), end))


def with_context(quoted: Quote, passage: Passage, before: Passage | None, after: Passage | None, shown: str) -> Quote:
    """Fills a short quote with the sentences that go on from it, then with those of its section that lead to it."""
    text, span = quoted.text, quoted.span
    if after and passage.text.endswith(text[-20:]) and _continues(passage, after):
        gap = "\n" + "".join(f"{heading}\n" for heading in after.headings[len(passage.headings) :])
        ends = [end for (_, end), _ in after.sentences if len(text) + len(gap) + end <= QUOTE_CHARACTERS]
        more = after.text[: max(ends, default=0)]
        if more and not more.endswith(":") and more.split("\n")[0] not in f"{text}\n{shown}":
            text += gap + more
    if (
        before
        and passage.text.startswith(text[:20])
        and (before.headings, before.page) == (passage.headings, passage.page)
    ):
        room = QUOTE_CHARACTERS - len(text) - 1
        starts = [
            start
            for (start, _), block in before.sentences
            if block.kind == "paragraph" and len(before.text) - start <= room
        ]
        lead = before.text[min(starts, default=len(before.text)) :]
        if lead and lead.split("\n")[-1] not in f"{text}\n{shown}" and text.split("\n")[0] not in lead:
            text, span = f"{lead}\n{text}", span and (span[0] + len(lead) + 1, span[1] + len(lead) + 1)
    return Quote(text, span)


def _continues(passage: Passage, after: Passage) -> bool:
    return after.headings[: len(passage.headings)] == passage.headings


def _run(passage: Passage, first: int, usable: list[bool]) -> list[int]:
    """As many sentences from `first` on as fit, after the lead-in if it starts within a list."""
    sentences = passage.sentences
    run = [first]
    size = sentences[first][0][1] - sentences[first][0][0]
    if sentences[first][1].kind != "paragraph":
        prose = [index for index in range(first) if sentences[index][1].kind == "paragraph"]
        if prose and size + (lead := sentences[prose[-1]][0][1] - sentences[prose[-1]][0][0] + 1) <= QUOTE_CHARACTERS:
            run.insert(0, prose[-1])
            size += lead
    for index in range(first + 1, len(sentences)):
        size += sentences[index][0][1] - sentences[index - 1][0][1]
        if size > QUOTE_CHARACTERS or not usable[index]:
            break
        run.append(index)
    return run
