from qa_core.errors import ThreadQAError
from qa_core.patterns import Pattern
from qa_core.text import WORD

MAX_QUESTION_CHARACTERS = 4_000

_UNSTORABLE = Pattern(r"[\0\p{Cs}]")
_EMOJI = Pattern(r":[\w+'-]+:|\d?[\ufe0f\u20e3]+")


class WordlessError(ThreadQAError):
    """People do send these, so it is no fault of the program that passed it on."""


def checked_question(message: str) -> str:
    if len(message) > MAX_QUESTION_CHARACTERS:
        raise ThreadQAError(
            f"That question has {len(message):,} characters, and the limit is {MAX_QUESTION_CHARACTERS:,}. "
            "Ask it in a few sentences."
        )
    question = _UNSTORABLE.sub(" ", message).strip()
    if not question:
        raise ThreadQAError("The question is empty. Write what you want to know.")
    if not WORD.search(_EMOJI.sub("", question)):
        raise WordlessError("That question has only emoji or symbols. Ask it in words.")
    return question
