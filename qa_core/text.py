"""Words and sentences, in any script."""

import re
import threading
import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import Stemmer

from qa_core.patterns import Pattern

Span = tuple[int, int]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
WORD = Pattern(rf"(?V1)([{_UNSPACED}]+)|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+")
_ASCII_WORD = re.compile("[a-z0-9]+")  # finds the same, several times as fast
_LATIN_ACCENT = Pattern(r"(?<=\p{Latin})\p{Mn}+")
_SENTENCE_END = Pattern(r"""[.!?।]["'”’)\]]*\s+(?=[^\p{Ll}\s])|[。！？]+\s*""")
_ABBREVIATION = Pattern(
    r"(?:\b(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Sen|Rep|Rev|Inc|Ltd|Co|Corp|Nos?|Figs?|Vol|Ave|Dept|al|vs?|cf"
    r"|ca?|e\.g|i\.e|approx|ext|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\s*\d+)\.$"
)
_MARKUP = Pattern(r"!?\[([^][]*)\]\([^()\s]*\)|\*\*|`+")
_stemmer, _stemming = Stemmer.Stemmer("english", 0), threading.Lock()


def written_words(text: str) -> list[str]:
    return [match[0] for match in WORD.finditer(text)]


def words(text: str) -> list[str]:
    """Lower case, without Latin accents. Scripts that join their words give overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    found = []
    for match in WORD.finditer(text.casefold()):
        word = match[0]
        if match[1] and len(word) > 2:
            found += [word[start : start + 2] for start in range(len(word) - 1)]
        else:
            found.append(word)
    return found


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    with _stemming:
        return _stemmer.stemWord(word)


def stems(text: str) -> list[str]:
    """No stop word is dropped: "it" and "who" may be the team's IT and the WHO."""
    return list(map(stem, words(text)))


def hashed(terms: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(zlib.crc32, map(str.encode, terms)), "<u4")


def sentence_spans(text: str) -> list[Span]:
    spans, start = [], len(text) - len(text.lstrip())
    for match in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text[max(start, match.start() - 8) : match.start() + 1]):
            spans.append((start, match.start() + len(match[0].rstrip())))
            start = match.end()
    if text[start:].strip():
        spans.append((start, len(text.rstrip())))
    return spans


def without_markdown(text: str) -> str:
    """Enough for matching, which needs the words but not the addresses."""
    return _MARKUP.sub(lambda match: match[1] or "", text)
