from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np


class Target(NamedTuple):
    """Something that can be the answer, by its row in the store."""

    kind: Literal["entry", "passage"]
    id: int


@dataclass(frozen=True)
class Context:
    """What a follow-up follows."""

    question: np.ndarray  # the vector of the message alone
    previous: np.ndarray  # and of the question before it
    own_terms: np.ndarray  # for each term of the query, whether the message itself has it
    recent: dict[Target, float]  # what the thread's last replies showed, and how far to trust each
    thread: tuple[str, ...]  # its questions as they were asked, oldest first, ending with this one


@dataclass(frozen=True)
class Query:
    """One way to read a message, ready to search with."""

    text: str
    vector: np.ndarray
    terms: np.ndarray  # distinct
    weights: np.ndarray  # of the terms; they sum to 1
    pairs: np.ndarray  # neighbouring terms, as `term_pairs` gives them
    features: dict[str, float]  # what its confidence depends on, whatever the candidate
    context: Context | None = None


def term_pairs(terms: np.ndarray) -> np.ndarray:
    return (terms[:-1].astype(np.uint64) << np.uint64(32)) | terms[1:]
