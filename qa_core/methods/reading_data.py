"""Questions with their answers marked in a text, from files in the formats of SQuAD, QuAC and CoQA."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from qa_core.content import digest
from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import SourceFile
from qa_core.text import Span, words

HELD_OUT_SHARE = 0.2

Record = dict[str, Any]


class NoReadingExamples(ThreadQAError):
    def __init__(self, reader: str) -> None:
        super().__init__(f"{reader} learns from marked answers. Add --reading with a SQuAD, QuAC or CoQA file.")


@dataclass(frozen=True)
class ReadingExample:
    text: str
    questions: tuple[str, ...]  # of its dialogue, oldest first, ending with its own
    span: Span | None  # none if the text has no answer

    def __post_init__(self) -> None:
        if not (self.text.strip() and " ".join(self.questions).strip()):
            raise ValueError("a text or a question is empty")
        if self.span and not self.text[slice(*self.span)].strip():
            raise ValueError(f"the answer to {self.questions[-1][:60]!r} is not in its text")

    def f1(self, guess: Span) -> float:
        """The overlap of words between a span and the marked one."""
        found, wanted = (
            [word for word in words(self.text[slice(*span)]) if word not in ("a", "an", "the")]
            for span in (guess, self.span or (0, 0))
        )
        shared = (Counter(found) & Counter(wanted)).total()
        return 2 * shared / (len(found) + len(wanted)) if shared else 0.0


def read_examples(files: Iterable[Path]) -> list[ReadingExample]:
    examples: list[ReadingExample] = []
    for file in files:
        remedy = "Give a file in the format of SQuAD, QuAC or CoQA."
        try:
            text = SourceFile(file.name, file.read_bytes).text()
            found = [example for record in _records(text) for example in _examples(record)]
        except OSError as error:
            raise ThreadQAError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
        except KeyError as error:
            raise ThreadQAError(f"A record in {file} has no {error}. {remedy}") from None
        except (ValueError, TypeError, AttributeError, IndexError) as error:
            raise ThreadQAError(f"Cannot read {file}: {error}. {remedy}") from None
        if not any(example.span for example in found):
            raise ThreadQAError(f"{file} has no question with a marked answer. {remedy}")
        examples += found
    return examples


def hold_out(examples: Sequence[ReadingExample]) -> tuple[list[ReadingExample], list[ReadingExample]]:
    """To train on, and to test with. No text is in both, and the test has only answerable questions."""
    held = {text for text in {each.text for each in examples} if int(digest(text)[:4], 16) < HELD_OUT_SHARE * 16**4}
    training = [each for each in examples if each.text not in held]
    return training, [each for each in examples if each.text in held and each.span]


def token_span(offsets: np.ndarray, span: Span | None) -> tuple[int, int] | None:
    """The first and last token of a span of characters, as far as the tokens reach."""
    start, end = span or (0, 0)
    touched = np.flatnonzero((offsets[:, 1] > start) & (offsets[:, 0] < end))
    return (int(touched[0]), int(touched[-1])) if len(touched) else None


def _records(text: str) -> Iterator[Record]:
    """Of one JSON document, or of one a line."""
    decoder, text = json.JSONDecoder(), text.strip()
    while text:
        value, end = decoder.raw_decode(text)
        yield from value if isinstance(value, list) else value.get("data", [value])
        text = text[end:].lstrip()


def _examples(record: Record) -> Iterator[ReadingExample]:
    if "paragraphs" in record:
        for paragraph in record["paragraphs"]:
            yield from _squad(paragraph["context"], paragraph["qas"])
    elif "turns" in record:
        text = record["text"]
        yield from _dialogue(text, [(t["question"], _marked(text, t["answer"], t["start"])) for t in record["turns"]])
    elif "target_turn" in record:
        story, turn = record["story"], record["target_turn"]
        asked = tuple(each["question"] for each in (*record["history_turns"], turn))
        yield ReadingExample(story, asked, _within_rationale(story, turn["answer"], turn))
    else:
        story, turns = record["story"], zip(record["questions"], record["answers"], strict=True)
        yield from _dialogue(story, [(q["input_text"], _within_rationale(story, a["input_text"], a)) for q, a in turns])


def _squad(text: str, questions: Sequence[Record]) -> Iterator[ReadingExample]:
    """QuAC's own files have this shape too, with a dialogue to each paragraph."""
    turns = []
    for each in questions:
        spans = (_marked(text, answer["text"], answer["answer_start"]) for answer in each["answers"])
        turns.append((each["question"], next(spans, None)))
    if any("followup" in each for each in questions):
        return _dialogue(text.removesuffix("CANNOTANSWER"), turns)
    return (ReadingExample(text, (question,), span) for question, span in turns)


def _dialogue(text: str, turns: Sequence[tuple[str, Span | None]]) -> Iterator[ReadingExample]:
    for number, (_, span) in enumerate(turns, 1):
        yield ReadingExample(text, tuple(question for question, _ in turns[:number]), span)


def _marked(text: str, answer: str | None, start: Any) -> Span | None:
    if not answer or answer == "CANNOTANSWER":
        return None
    # Hand-made files often count a little off.
    stated = _position(start)
    start = min(_occurrences(text or "", answer), key=lambda found: abs(found - stated), default=-1)
    if start < 0:
        raise ValueError(f"the answer {answer[:60]!r} is not in its text")
    return start, start + len(answer)


def _position(value: Any) -> int:
    try:
        return int(value)
    except (TypeError, ValueError):
        raise ValueError(f"an answer's position is {json.dumps(value)[:60]}, not a number") from None


def _occurrences(text: str, answer: str) -> Iterator[int]:
    at = -1
    while (at := text.find(answer, at + 1)) >= 0:
        yield at


def _within_rationale(story: str, answer: str, turn: Record) -> Span | None:
    """CoQA's answers are free text. Where one is not a quote, as with yes and no, its rationale stands for it."""
    start, end = _position(turn["span_start"]), _position(turn["span_end"])
    if start < 0:
        return None
    found = story.find(answer, start, end) if answer.lower() not in ("", "yes", "no") else -1
    return (found, found + len(answer)) if found >= 0 else (start, end)
