"""Checks on the text that people type into an entry."""

from collections.abc import Iterable

import regex

from qa_core.errors import ThreadQAError
from qa_core.text import words

MAX_QUESTION = 3_000
MAX_ANSWER = 100_000
_UNSTORABLE = regex.compile(r"(?V1)[[\p{Cc}\p{Cs}]--[\n\t]]")


def checked_questions(questions: Iterable[str]) -> list[str]:
    """On one line each, without blanks or repeats."""
    distinct: dict[str, str] = {}
    for typed in questions:
        question = " ".join(_UNSTORABLE.sub(" ", typed).split())
        if len(question) > MAX_QUESTION:
            raise ThreadQAError(f"A question has {len(question):,} characters. Shorten it to {MAX_QUESTION:,}.")
        if question and not words(question):
            raise ThreadQAError(f"The question {question!r} has no words. Write it as someone would ask it.")
        if question:
            distinct.setdefault(question.casefold(), question)
    if not distinct:
        raise ThreadQAError("An entry needs at least one question. Write it as someone would ask it.")
    return list(distinct.values())


def checked_answer(typed: str) -> str:
    answer = _UNSTORABLE.sub("", typed).strip()
    if not answer:
        raise ThreadQAError("The answer is empty. Write what the bot should reply.")
    if len(answer) > MAX_ANSWER:
        raise ThreadQAError(
            f"The answer has {len(answer):,} characters. Shorten it to {MAX_ANSWER:,}, or import it as a document."
        )
    return answer
