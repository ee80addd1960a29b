"""The team's vocabulary: its keywords and phrases (Miao et al. 2020), acronyms, synonyms and spellings."""

import math
import string
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from qa_core.english import FUNCTION_WORDS, background_idf, is_common
from qa_core.memo import remembering
from qa_core.search.passages import PassageIndex
from qa_core.search.query import term_pairs
from qa_core.text import WORD, Span, hashed, stem, stems

MIN_DIFF_IDF = 1.5
MIN_PMI, MIN_PHRASE_COUNT = 4.0, 3
KEYWORD_WEIGHT = 1.25
FUNCTION_WORD_WEIGHT = 0.15
MINED_PASSAGES = 5_000  # an even sample of a larger index is mined for phrases and acronyms
MAX_REWORDINGS = 3

_CAPITALS = regex.compile(r"(?:\p{Ll}|\")\s?\b(\p{Lu}{2,5})\b(?! \p{Lu}{2})")
_DEFINED = regex.compile(r" \((\p{Lu}{2,6})s?\)")


class Mined:
    """The phrases and acronyms of one index."""

    def __init__(self, index: PassageIndex) -> None:
        self.index = index
        sample = index.passages[:: len(index.passages) // MINED_PASSAGES + 1]
        self.phrases = _phrases(np.concatenate([np.zeros(2, np.uint32), *(passage.terms for passage in sample)]))
        self._text = "\n".join(passage.content for passage in sample)
        self.defined = list(dict.fromkeys(_definitions(self._text)))
        self.is_acronym = remembering(self, Mined._is_acronym, len(FUNCTION_WORDS))

    def _is_acronym(self, function_word: str) -> bool:
        """Whether the team mostly writes it in capitals, as with IT or WHO."""
        capitals = self._capitals.count(function_word.upper())
        return capitals > 0 and 4 * capitals >= self._text.count(f" {function_word} ")

    @cached_property
    def _capitals(self) -> list[str]:
        return [word for word in _CAPITALS.findall(self._text) if word.lower() in FUNCTION_WORDS]


class Term(NamedTuple):
    key: int
    weight: float
    is_keyword: bool  # whatever stands beside it
    is_function_word: bool


class Keywords:
    def __init__(self, mined: Sequence[Mined], synonyms: Sequence[Sequence[str]]) -> None:
        self._mined = [part for part in mined if part.index.passages]
        self._size = sum(len(part.index.passages) for part in mined)
        self._synonyms: dict[tuple[str, ...], dict[str, None]] = {}
        for group in (*synonyms, *(pair for part in mined for pair in part.defined)):
            for term in group:
                others = (other for other in group if other != term)
                self._synonyms.setdefault(tuple(stems(term)), {}).update(dict.fromkeys(others))
        self._longest_synonym = max(map(len, self._synonyms), default=0)
        self._phrases = frozenset[int]().union(*(part.phrases for part in self._mined))
        self._term = remembering(self, Keywords._look_up, 5_000)
        self.spans = remembering(self, Keywords._spans, 2_000)
        self.respell = remembering(self, Keywords._respell, 2_000)

    def passages_with(self, terms: np.ndarray) -> np.ndarray:
        return sum((part.index.terms.texts_with(terms) for part in self._mined), np.zeros(len(terms), np.int64))

    def _spans(self, text: str) -> list[Span]:
        """Where the keywords of a text are."""
        found = [(match.span(), term) for match in WORD.finditer(text) for term in stems(match[0])[:1]]
        flags = self.flags([term for _, term in found])
        return [span for (span, _), flag in zip(found, flags, strict=True) if flag]

    def flags(self, terms: Sequence[str]) -> list[bool]:
        """Which of a run of stems are commoner here than elsewhere, part of a phrase, or a synonym."""
        known = list(map(self._term, terms))
        flags = [term.is_keyword for term in known]
        for at, (first, second) in enumerate(pairwise(known)):
            if (first.key << 32 | second.key) in self._phrases:
                flags[at] = flags[at + 1] = True
        for start, end in self._synonym_runs(terms):
            flags[start:end] = [True] * (end - start)
        return [flag and not term.is_function_word for flag, term in zip(flags, known, strict=True)]

    def weights(self, terms: Sequence[str]) -> np.ndarray:
        """How much each of a run of stems counts in retrieval."""
        flagged = zip(map(self._term, terms), self.flags(terms), strict=True)
        return np.array([term.weight * (KEYWORD_WEIGHT if flag else 1) for term, flag in flagged])

    def is_function_word(self, term: str) -> bool:
        return self._term(term).is_function_word

    def _look_up(self, term: str) -> Term:
        key = hashed([term])
        count = int(self.passages_with(key)[0])
        is_function_word = term in FUNCTION_WORDS and not any(part.is_acronym(term) for part in self._mined)
        diff_idf = background_idf(term) - math.log(max(self._size, 1) / (count + 1))
        # The added passages keep a tiny FAQ from making every word that it has look worthless.
        idf = math.log(1 + (self._size + 10 - count) / (max(count, 1) + 0.5))
        is_keyword = (count > 0 and diff_idf >= MIN_DIFF_IDF) or term in FUNCTION_WORDS  # then it is an acronym
        return Term(int(key[0]), idf * (FUNCTION_WORD_WEIGHT if is_function_word else 1), is_keyword, is_function_word)

    def rewordings(self, text: str) -> list[str]:
        """The text with a term swapped for a synonym that the team's own text uses."""
        if not any(self._synonym_runs(stems(text))):
            return []
        found = [(match.span(), term) for match in WORD.finditer(text) for term in stems(match[0])]
        terms = [term for _, term in found]
        options = []
        for start, end in self._synonym_runs(terms):
            if end - start == 1 and self.is_function_word(terms[start]):
                continue
            for other in self._synonyms[tuple(terms[start:end])]:
                if (uses := self.passages_with(hashed(stems(other)))).all() and len(uses):
                    options.append((-uses.min(), text[: found[start][0][0]] + other + text[found[end - 1][0][1] :]))
        return [reworded for _, reworded in sorted(options)[:MAX_REWORDINGS]]

    def _respell(self, word: str) -> str:
        """For a word that neither the team nor English has, the team's commonest that is one slip away."""
        typed = word.lower()
        if not (4 <= len(typed) <= 20 and typed.isascii() and typed.isalpha()) or word.isupper() or is_common(typed):
            return word
        if (stem(typed),) in self._synonyms or self.passages_with(hashed([stem(typed)]))[0]:
            return word
        options = sorted(set(_slips(typed)), key=lambda option: (len(option), option))
        counts = self.passages_with(hashed(map(stem.__wrapped__, options)))
        return options[counts.argmax()] if counts.any() else word

    def _synonym_runs(self, terms: Sequence[str]) -> Iterator[tuple[int, int]]:
        for start in range(len(terms)):
            for end in range(start + 1, min(start + self._longest_synonym, len(terms)) + 1):
                if tuple(terms[start:end]) in self._synonyms:
                    yield start, end


def _phrases(terms: np.ndarray) -> frozenset[int]:
    """Neighbouring terms with a high pointwise mutual information."""
    distinct, counts = np.unique(terms, return_counts=True)
    pairs, together = np.unique(term_pairs(terms), return_counts=True)
    pairs, together = pairs[together >= MIN_PHRASE_COUNT], together[together >= MIN_PHRASE_COUNT]
    first, second = (counts[distinct.searchsorted(part.astype(np.uint32))] for part in (pairs >> np.uint64(32), pairs))
    return frozenset(pairs[np.log(together * len(terms) / (first * second)) >= MIN_PMI].tolist())


def _definitions(text: str) -> Iterator[tuple[str, str]]:
    """Acronyms that follow what they stand for: "paid time off (PTO)"."""
    for match in _DEFINED.finditer(text):
        before = regex.findall(r"\p{L}+", text[max(match.start() - 100, 0) : match.start()])
        for count in range(len(match[1]), len(match[1]) + 3):
            name = before[-count:]
            initials = (word[0] for word in name if count == len(match[1]) or word not in FUNCTION_WORDS)
            if "".join(initials).upper() == match[1]:
                yield match[1], " ".join(name).lower()
                break


def _slips(word: str) -> Iterator[str]:
    """Words one edit away, with the same first letter."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in string.ascii_lowercase:
            yield head + letter + tail
            if len(word) > 5:
                yield head + letter + tail[1:]
