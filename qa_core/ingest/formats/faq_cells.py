"""One row of an FAQ table, as a record in our own format."""

import json
import re
from datetime import date, timedelta
from typing import Any

from dateutil import parser

from qa_core.content import Block
from qa_core.errors import ThreadQAError
from qa_core.ingest.answer_markdown import to_markdown
from qa_core.ingest.contents import is_question, one_line
from qa_core.ingest.formats.faq_columns import Columns, Row
from qa_core.ingest.links import Address

SPREADSHEET_EPOCH = date(1899, 12, 30)
FORMULA = re.compile(r"'*\s*[=+\-@]")  # what a spreadsheet would run, unless an apostrophe stands before it
_HTML = re.compile(r"^\s*<(?:p|div|ul|ol|h\d|table|span)\b[^>]*>|<br ?/?>|</(?:a|p|li|b|strong)>")
_DEAD_LINK = re.compile(r"\[[^\[\]]*\]\(javascript:[^()]*\)|!?\[([^\[\]]*)\]\((?!https?:|mailto:)[^()]*\)")


def row_record(row: Row, columns: Columns, address: Address) -> dict[str, Any]:
    is_ours = "always_person" in columns.fields
    row = [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in row]
    fields: dict[str, Any] = {name: row[at].strip() for name, at in columns.fields.items() if row[at].strip()}
    questions, answer = [row[at].strip() for at in columns.questions if row[at].strip()], row[columns.answer]
    if not is_ours:
        questions = [phrasing for cell in questions for phrasing in _phrasings(cell)]
        answer = fields.get("markdown") or answer.strip()
        if {"source", "metadata"} <= columns.fields.keys():
            answer = _azure_answer(answer)
        if _HTML.search(answer) and "`" not in answer:
            answer = _html_to_markdown(answer, address)
    if "prompts" in fields:
        fields["prompts"] = _prompts(fields["prompts"])
    if fields.get("source", "").startswith("http"):
        fields.setdefault("link", fields["source"])
    return fields | {"questions": questions, "answer": answer}


def _html_to_markdown(markup: str, address: Address) -> str:
    from qa_core.ingest.formats.html_outline import html_outline, parse_html

    parts = html_outline(parse_html(markup), address)
    return to_markdown(
        [part if isinstance(part, Block) else Block("paragraph", part.text) for part in parts if part.text]
    )


def _phrasings(cell: str) -> list[str]:
    lines = [one_line(line) for line in cell.split("\n") if line.strip()]
    return lines if all(map(is_question, lines)) else [one_line(cell)]


def _azure_answer(answer: str) -> str:
    """Azure writes line breaks as \\n, parts a list's markers from their text, and keeps links that lead nowhere."""
    answer = re.sub(r"(?m)^(\s*(?:\d+\.|\*)) +\n+", r"\1 ", answer.replace("\\n", "\n"))
    return _DEAD_LINK.sub(r"\1", answer).strip()


def _prompts(cell: str) -> list[tuple[str, str]]:
    try:
        prompts = [{name.lower(): value for name, value in prompt.items()} for prompt in json.loads(cell)]
        prompts.sort(key=lambda prompt: prompt.get("displayorder", 0))
        return [(prompt["displaytext"], str(prompt["qnaid"])) for prompt in prompts]
    except (ValueError, KeyError, TypeError, AttributeError):
        example = '[{"DisplayText": "Laptops", "QnaId": 7}]'
        raise ThreadQAError(f"Its prompts {cell[:60]!r} cannot be read. Write them like {example}.") from None


def read_date(cell: str) -> date | None:
    """None unless it can mean only one day, as 04/05/2030 cannot."""
    if re.fullmatch(r"\d{5}", cell):
        return SPREADSHEET_EPOCH + timedelta(days=int(cell))
    day_orders = (False,) if re.match(r"\d{4}", cell) else (False, True)
    try:
        readings = {parser.parse(cell, dayfirst=day_first, ignoretz=True).date() for day_first in day_orders}
    except (ValueError, OverflowError):
        return None
    return readings.pop() if len(readings) == 1 and len(re.findall(r"\d+|[^\W\d]+", cell)) > 2 else None
