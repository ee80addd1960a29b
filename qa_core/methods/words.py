"""A text as the models without a transformer take it: a row for each token."""

import numpy as np
from tokenizers import Encoding

from qa_core.faq.keywords import Keywords
from qa_core.text import WORD, stems

PADDING, SYMBOL, FUNCTION_WORD, NUMBER, KEYWORD, OTHER_WORD = KINDS = range(6)
IDF_UNIT = 100  # rows hold whole numbers


def token_words(text: str, encoding: Encoding) -> list[str]:
    """The word that each token is part of, or nothing for a symbol."""
    at_character = [""] * (len(text) + 1)
    for match in WORD.finditer(text):
        at_character[slice(*match.span())] = [match[0]] * len(match[0])
    return [at_character[end - 1] for _, end in encoding.offsets]


def first_stem(word: str) -> str:
    return "".join(stems(word)[:1])


def token_rows(text: str, encoding: Encoding, keywords: Keywords) -> np.ndarray:
    """1 x tokens x (id, kind, line of the text, idf). The kinds stand in for parts of speech."""
    terms = list(map(first_stem, token_words(text, encoding)))
    kinds = [_kind(term, is_keyword, keywords) for term, is_keyword in zip(terms, keywords.flags(terms), strict=True)]
    lines = [text.count("\n", 0, end - 1) for _, end in encoding.offsets]
    idf = keywords.weights(terms) * [bool(term) for term in terms] * IDF_UNIT
    rows = np.array([encoding.ids, kinds, lines, idf], np.int64).T
    return (rows if len(rows) else np.array([[0, SYMBOL, 0, 0]]))[None].copy()


def _kind(term: str, is_keyword: bool, keywords: Keywords) -> int:
    if not term:
        return SYMBOL
    if term[0].isdigit():
        return NUMBER
    return KEYWORD if is_keyword else FUNCTION_WORD if keywords.is_function_word(term) else OTHER_WORD
