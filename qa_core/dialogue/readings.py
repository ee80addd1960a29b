"""The ways a message may be meant. Retrieval then shows which of them the knowledge base can answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from qa_core.dialogue.history import Exchange
from qa_core.dialogue.resolver import resolve
from qa_core.dialogue.small_talk import question_alone, without_pleasantries
from qa_core.documents.quotes import wants_sentence
from qa_core.english import FUNCTION_WORDS
from qa_core.search.query import Context, Query, term_pairs
from qa_core.search.snapshot import Snapshot
from qa_core.text import WORD, hashed, stems, written_words

UNLIKELY = 0.04  # a reading less likely than this is not tried
REWORDED, WITHOUT_BACKGROUND = 0.7, 0.7  # how likely, beside the message as it was typed
CARRIED_WEIGHT = 0.7  # of a carried word, beside the message's own
MAX_RESPELLED = 6


@dataclass(frozen=True)
class Reading:
    resolved: str  # as shown to the asker
    chance: float
    make_query: Callable[[], Query]  # it costs a run of the encoder, and most readings are never tried


def readings(message: str, history: Sequence[Exchange], snapshot: Snapshot) -> list[Reading]:
    """Likeliest first."""
    question = without_pleasantries(message)
    found, stands_alone = [], 1.0
    if history:
        resolution = resolve(message, history, snapshot.models.weights["dialogue"], snapshot.models.encoder)
        stands_alone = 1 - resolution.chance
        if resolution.chance >= UNLIKELY:
            follow_up = partial(_in_context, resolution.text, question, history, snapshot)
            found.append(Reading(resolution.text, resolution.chance, follow_up))
    if stands_alone >= UNLIKELY:
        texts = [
            (question, 1.0),
            *((text, REWORDED) for text in snapshot.keywords.rewordings(_respelled(question, snapshot))),
        ]
        if (alone := question_alone(question)) and len(set(stems(alone)) - FUNCTION_WORDS) >= 2:
            texts.append((alone, WITHOUT_BACKGROUND))
        found += [Reading(question, stands_alone * share, partial(make_query, text, snapshot)) for text, share in texts]
    return sorted(found, key=lambda reading: -reading.chance)


def make_query(text: str, snapshot: Snapshot) -> Query:
    keywords, encoder = snapshot.keywords, snapshot.models.encoder
    text = _respelled(text, snapshot)
    run = stems(text)
    keys = hashed(run)
    terms, first = np.unique(keys, return_index=True)
    weights = keywords.weights(run)[first]
    content = np.array([not keywords.is_function_word(term) for term in run], bool)
    weights = (weights / max(weights.sum(), 1e-9)).astype(np.float32)
    features = {
        "bias": 1.0,
        "question_length": float(np.log1p(content.sum())) / 2,
        "no_content": float(not content.any()),
        "wants_sentence": float(wants_sentence(text)),
        "unknown_words": float(weights[keywords.passages_with(terms) == 0].sum()),
    }
    pairs = np.unique(term_pairs(keys)[content[:-1] | content[1:]])
    return Query(text, encoder.question(text), terms, weights, pairs, features)


def _respelled(text: str, snapshot: Snapshot) -> str:
    if snapshot.models.settings.language != "english":
        return text
    # A word that the encoder knows whole is no typo, however rare.
    tokenizer = snapshot.models.encoder.tokenizer
    odd = [word for word in dict.fromkeys(written_words(text)) if tokenizer.token_to_id(word.lower()) is None]
    respelled = {word: snapshot.keywords.respell(word) for word in odd[:MAX_RESPELLED]}
    return WORD.sub(lambda match: respelled.get(match[0], match[0]), text) if odd else text


def _in_context(resolved: str, question: str, history: Sequence[Exchange], snapshot: Snapshot) -> Query:
    query, encoder = make_query(resolved, snapshot), snapshot.models.encoder
    own = np.isin(query.terms, hashed(stems(question)))
    weights = query.weights * np.where(own, 1, CARRIED_WEIGHT).astype(np.float32)
    recent = {
        turn.target: 0.7 ** (len(history) - age) * (0.5 + turn.confidence / 2)
        for age, turn in enumerate(history, 1)
        if turn.target
    }
    thread = (*(turn.question for turn in history), question)
    context = Context(encoder.question(question), encoder.question(history[-1].resolved), own, recent, thread)
    features = query.features | {"follow_up": 1.0}
    return replace(query, weights=weights / max(weights.sum(), 1e-9), features=features, context=context)
