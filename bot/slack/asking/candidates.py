"""One answer as Slack shows it: its words, and where they come from."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from bot.slack.text.blocks import Block, context, escape, shorten
from bot.slack.text.markdown import markdown_lines
from bot.slack.text.rich import Line, Run, fit
from qa_core.reply import Candidate

_TITLE_LIMIT = 150
_entry_lines = lru_cache(256)(markdown_lines)  # the same few answers are given again and again


def answer_lines(candidate: Candidate, limit: int) -> list[Line]:
    lines, cut = fit(_quote(candidate) if candidate.entry_id is None else _entry_lines(candidate.text), limit)
    if cut:
        rest = Run("Read the rest", url=candidate.link)
        lines.append(Line((Run("… "), rest if rest.link else Run("The rest is too long for Slack."))))
    return lines


def source_name(candidate: Candidate) -> str:
    parts = (
        [candidate.title] if candidate.section in (None, "", candidate.title) else [candidate.title, candidate.section]
    )
    name = " › ".join(shorten(" ".join(str(part).split()), _TITLE_LIMIT) for part in parts)
    return f"{name}, page {candidate.page}" if candidate.page else name


def source_run(candidate: Candidate) -> Run:
    name = source_name(candidate)
    return Run(name if candidate.entry_id is None else f"FAQ: {name}", url=candidate.link)


def source_block(candidate: Candidate) -> Block:
    source = source_run(candidate)
    if not source.link:
        return {"type": "context", "elements": [{"type": "plain_text", "text": source.text}]}
    return context(f"<{escape(source.link).replace('|', '%7C')}|{escape(source.text)}>")


def _quote(candidate: Candidate) -> list[Line]:
    text = candidate.text
    start = candidate.span_start or 0
    bold = range(start, start + len(candidate.span or "")) if candidate.span_start is not None else range(0)
    links, position = [], 0
    for label, url in candidate.links:
        # They come in the order of the text, so each is sought after the one before.
        if label and (found := re.compile(rf"(?<!\w){re.escape(label)}(?!\w)").search(text, position)):
            links.append((range(*found.span()), url))
            position = found.end()
    edges = {0, len(text), bold.start, bold.stop, *(edge for span, _ in links for edge in (span.start, span.stop))}
    runs = []
    for left, right in pairwise(sorted(edges)):
        run = Run(text[left:right], url=next((url for span, url in links if left in span), None))
        runs.append(replace(run, styles=frozenset({"bold"})) if left in bold else run)
    return [Line(tuple(runs), "quote")]
