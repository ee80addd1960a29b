"""Finding a table's header, and what each of its columns holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import ReadOptions, is_question
from qa_core.text import words

HEADER_WITHIN_ROWS = 30
LONGEST_HEADER = 40
Row = Sequence[str]

_QUESTION = (
    "q|questions?|fragen?|preguntas?|perguntas?|domanda|vraag|pytanie|вопрос|питання|質問|问题|問題|질문|سؤال|السؤال"
)
_ANSWER = "a|answers?|antwort(en)?|respuestas?|respostas?|reponses?|risposta|antwoord|odpowiedz|ответ|відповідь"
_ANSWER += "|回答|答え|答案|답변|جواب|الجواب"
_PHRASING = r"(alt|alternat(e|ive)|similar|other)(questions?|phrasings?)|phrasings?|variants?|variations?|utterances?"
# For each, from the surest sign to the least sure. The first that any header shows decides.
_QUESTION_SIGNS = (rf"({_QUESTION})\d*", r"(?!suggested).*questions?(?!.*(id|no|number|type|category)$).*", "query|faq")
_ANSWER_SIGNS = (_ANSWER, "responses?|reply|solution|resolution", r"(?!.*(id|by|date|type)$).*(answer|response).*")
FIELDS = {
    "id": "id|qid|qnaid|(faq|question|entry)id",
    "link": "link|url|sourceurl",
    "source": "source",
    "metadata": "metadata",
    "markdown": "markdown",
    "client_filter": "clientfiltervalues",
    "prompts": "prompts",
    "context_only": "(is)?contextonly",
    "always_person": "alwaysperson",
    "synonyms": "synonyms",
    "owner": "owner",
    "review_by": "reviewby",
    "page": "foundinpage",
    "collection": "threadqacollection",
}


class NoColumnsError(ThreadQAError):
    """Nothing suggests that the table is an FAQ."""


@dataclass(frozen=True)
class Columns:
    header: int  # its position among the rows, or -1 if there is none
    width: int
    questions: tuple[int, ...]
    answer: int
    fields: dict[str, int]


def find_columns(rows: Sequence[Row], options: ReadOptions) -> Columns:
    candidates = [position for position, row in enumerate(rows) if len(filled(row)) > 1][:HEADER_WITHIN_ROWS]
    found = [(position, *_named(rows[position], options)) for position in candidates]
    for position, questions, answers in found:
        if questions and answers and set(questions) != set(answers):
            return _columns(rows[position], position, questions, answers)
    if not candidates:
        raise NoColumnsError("It has fewer than two columns. Give it a question column and an answer column.")
    position, questions, answers = found[0]
    first, pair = rows[position], filled(rows[position])
    misnamed = (options.question_column and not questions) or (options.answer_column and not answers)
    if len(pair) == 2 and not misnamed:
        if len(named := [*questions, *answers]) == 1:
            others = [at for at in pair if at not in named]
            return _columns(first, position, questions or others, answers or others)
        asking = [rows[at][pair[0]] for at in candidates if is_question(rows[at][pair[0]].strip())]
        if 2 * len(asking) > len(candidates):
            header = position - is_question(first[pair[0]].strip())
            return Columns(header, pair[1] + 1, (pair[0],), pair[1], {})
    raise NoColumnsError(
        f"Its question and answer columns are not clear among {_listed(first, pair)}. "
        "Name them with --question-column and --answer-column."
    )


def filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if cell.strip()]


def header_name(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold() if not re.search("[À-ž]", cell) else "".join(words(cell)))


def _named(row: Row, options: ReadOptions) -> tuple[list[int], list[int]]:
    names = [header_name(cell) if len(cell.strip()) <= LONGEST_HEADER and not is_question(cell) else "" for cell in row]
    answers = _chosen(row, options.answer_column) if options.answer_column else _matching(names, _ANSWER_SIGNS)
    if options.question_column:
        return _chosen(row, options.question_column), answers
    names = ["" if at in answers else name for at, name in enumerate(names)]
    questions = _matching(names, _QUESTION_SIGNS)
    return questions and list(dict.fromkeys(questions + _matching(names, [rf"({_PHRASING})\d*"]))), answers


def _chosen(row: Row, choice: str) -> list[int]:
    named = [at for at, cell in enumerate(row) if cell.strip().casefold() == choice.strip().casefold()]
    return named or ([int(choice) - 1] if choice.isdecimal() and 0 < int(choice) <= len(row) else [])


def _matching(names: Sequence[str], signs: Sequence[str]) -> list[int]:
    matches = ([at for at, name in enumerate(names) if re.fullmatch(sign, name)] for sign in signs)
    return next(filter(None, matches), [])


def _columns(row: Row, position: int, questions: list[int], answers: list[int]) -> Columns:
    if len(answers) > 1:
        raise ThreadQAError(f"It has several answer columns: {_listed(row, answers)}. Name one with --answer-column.")
    names = ["" if at in (*questions, *answers) else header_name(cell) for at, cell in enumerate(row)]
    fields = {field: found[0] for field, sign in FIELDS.items() if (found := _matching(names, [sign]))}
    if is_question(row[questions[0]].strip()):
        return Columns(position - 1, len(row), tuple(questions), answers[0], {})
    return Columns(position, len(row), tuple(questions), answers[0], fields)


def _listed(row: Row, positions: Sequence[int]) -> str:
    return ", ".join(repr(row[at].strip()[:LONGEST_HEADER]) for at in positions[:20])
