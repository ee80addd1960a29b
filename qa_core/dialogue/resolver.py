"""Whether a message continues its thread, and which earlier words it needs (after QuReTeC, with linear models)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from qa_core.dialogue.history import Exchange
from qa_core.dialogue.small_talk import without_pleasantries
from qa_core.english import FUNCTION_WORDS, background_idf
from qa_core.patterns import Pattern
from qa_core.ranking.weights import Linear, dot, sigmoid
from qa_core.runtime.encoder import Encoder
from qa_core.text import stems, words, written_words

MAX_CARRIED = 6
MIN_CHANCE = 0.25

_CUES = {
    name: Pattern(pattern, ignore_case=True)
    for name, pattern in {
        "person": r"\b(?:he|she|him|his|her|hers)\b",
        "it": r"(?-i:\b(?:[Ii]t|its)\b)",
        "they": r"\b(?:they|them|their|theirs)\b",
        "early_pronoun": r"^(?:\W*\w+){0,3}?\W*\b(?-i:[Ii]t|its|that|this|they|those|these|them)\b",
        "pointing": r"\b(?:that|this|those|these|ones)\b",
        "ends_pointing": r"\b(?:it|that|this|those|these|them|there|then|ones?|too|also|instead)\W*$",
        "joined": r"^\W*(?:and|but|or|so|even|also|then|same)\b",
        "what_about": r"\b(?:what|how) about\b|\bwhat if\b",
        "more": r"\b(?:else|others?|more|another|next|again|same)\b",
        "definite": r"\bthe\b",
        "indefinite": r"\ban?\b",
        "first_person": r"\b(?:i|my|we|our)\b",
        "new_topic": r"\b(?:unrelated|separately|(?:different|new|another|other) (?:question|topic|thing)|btw)\b",
        "sentences": r"\w[.!?]\s+\w",
    }.items()
}
_WANTS_MORE = Pattern(
    r"\b(?:(?:what|anything|who|where) else|any others?|tell me more|go on)\b|^\W*more\W*$", ignore_case=True
)


@dataclass(frozen=True)
class Resolution:
    chance: float  # that the message continues the thread
    text: str  # the message with the words that it then needs


def wants_more(message: str) -> bool:
    return bool(_WANTS_MORE.search(message))


def resolve(message: str, history: Sequence[Exchange], model: Linear, encoder: Encoder) -> Resolution:
    chance = sigmoid(dot(model["continues"], message_features(message, history, encoder)))
    options = word_features(message, history)
    chances = {word: sigmoid(dot(model["carry"], features)) for word, features in options.items()}
    best = sorted(chances, key=lambda word: -chances[word])[:MAX_CARRIED]
    carried = [word for word in options if word in best and chances[word] >= min(MIN_CHANCE, chances[best[0]] * 0.7)]
    question = without_pleasantries(message)
    return Resolution(chance, f"{question} ({' '.join(carried)})" if carried else question)


def message_features(message: str, history: Sequence[Exchange], encoder: Encoder) -> dict[str, float]:
    question, last = without_pleasantries(message), history[-1]
    content = [term for term in stems(question) if term not in FUNCTION_WORDS]
    rarity = sorted(map(background_idf, content), reverse=True)
    asked, told = set(stems(last.resolved)), set(stems(f"{last.title} {last.answer}"))
    names = [word for word in written_words(question)[1:] if word[0].isupper() and word != "I"]
    return {
        name: float(bool(cue.search(message if name == "new_topic" else question))) for name, cue in _CUES.items()
    } | {
        "bias": 1.0,
        "words": math.log1p(len(words(question))),
        "content_words": math.log1p(len(content)),
        "no_content": float(not content),
        "rarest": rarity[0] / 5 if rarity else 0.0,
        "second_rarest": rarity[1] / 5 if len(rarity) > 1 else 0.0,
        "new_names": min(sum(not set(stems(name)) <= asked | told for name in names), 2),
        "repeats_question": float(any(term in asked for term in content)),
        "repeats_answer": float(any(term in told - asked for term in content)),
        "similarity": 3 * float(encoder.question(question) @ encoder.question(last.resolved)),
    }


def word_features(message: str, history: Sequence[Exchange]) -> dict[str, dict[str, float]]:
    """Each earlier word that the message lacks, as it was written, with what speaks for carrying it."""
    last, own = history[-1], set(stems(message))
    places = {
        "last_question": last.question,
        "last_resolved": last.resolved,
        "first_question": history[0].resolved,
        "title": last.title,
        "answer": last.answer,
    }
    present = {name: set(stems(text)) for name, text in places.items()}
    turns = [set(stems(f"{turn.resolved} {turn.answer}")) for turn in history]
    person = float(bool(_CUES["person"].search(message)))
    content = sum(term not in FUNCTION_WORDS for term in own)
    options: dict[str, dict[str, float]] = {}
    for text in map(without_pleasantries, (last.resolved, history[0].resolved, last.title, last.answer)):
        written = written_words(text)
        crowd = sum(term not in FUNCTION_WORDS for term in stems(text))
        for at, word in enumerate(written):
            term = "".join(stems(word))
            if term in own or (term in FUNCTION_WORDS and not (word.isupper() and len(word) > 1)):
                continue
            own.add(term)
            before, after = (written[at - 1].lower() if at else ""), "".join(stems("".join(written[at + 1 : at + 2])))
            where = {name: float(term in terms) for name, terms in present.items()}
            capital = float(word[0].isupper() and (at > 0 or text is last.title))
            options[word] = where | {
                "bias": 1.0,
                "carried_before": where["last_resolved"] * (1 - where["last_question"]),
                "asked_and_titled": where["last_resolved"] * where["title"],
                "turns": sum(term in terms for terms in turns) / len(turns),
                "depth": math.log(len(history)),
                "rarity": background_idf(term) / 5,
                "capital": capital,
                "capital_for_person": capital * person,
                "plain_for_person": (1 - capital) * person,
                "number": float(word.isdigit()),
                "verb_ending": float(word.endswith(("ed", "ing", "ly"))),
                "after_subject": float(before in ("i", "we", "you", "he", "she", "they", "to", "how")),
                "after_determiner": float(before in ("the", "a", "an", "my", "our", "for", "of", "about")),
                "before_noun": float(bool(after) and after not in FUNCTION_WORDS),
                "position": at / len(written),
                "crowd": math.log1p(crowd),
                "message_content": math.log1p(content),
            }
    return options
