"""Running a word matcher in Keyword-BERT's place."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from qa_core.faq.index import plain_answer
from qa_core.faq.keywords import Keywords
from qa_core.faq.matcher import Matcher, Shortlisted
from qa_core.methods.words import token_rows
from qa_core.settings import Role
from qa_core.text import sentence_spans

QUESTION_TOKENS, ENTRY_TOKENS = 32, 64
PHRASINGS = 4
SENTENCE_WORDS = 20


def entry_lines(shortlisted: Shortlisted) -> str:
    """A sentence a line. These models know little of the language, so they are shown several phrasings."""
    phrasings, entry = shortlisted
    answer = plain_answer(entry)[: 10 * ENTRY_TOKENS]
    sentences = [*phrasings[:PHRASINGS], *(answer[start:end] for start, end in sentence_spans(answer))]
    return "\n".join(" ".join(sentence.split()[:SENTENCE_WORDS]) for sentence in sentences)


def text_rows(tokenizer: Tokenizer, keywords: Keywords, text: str, is_question: bool) -> np.ndarray:
    encoding = tokenizer.encode(text, add_special_tokens=False)
    encoding.truncate(*((QUESTION_TOKENS, 0, "left") if is_question else (ENTRY_TOKENS,)))
    return token_rows(text, encoding, keywords)


class ServedWordMatcher(Matcher):
    def inputs(self, question: str, shortlisted: Shortlisted, keywords: Keywords) -> dict[str, np.ndarray]:
        return {
            "question": text_rows(self.tokenizer, keywords, question, True),
            "entry": text_rows(self.tokenizer, keywords, entry_lines(shortlisted), False),
        }


def load(folders: Mapping[Role, Path], threads: int, trained: bytes) -> Matcher:
    return ServedWordMatcher(folders["encoder"], threads, trained)
