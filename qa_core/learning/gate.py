"""Whether trained models may replace the live ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_core.learning.exam import Mark

# In standard errors of the difference between two models on the same questions.
CLEAR_GAIN = 1.0
# People can vote only on what the live models found, so the exam lacks the very questions that they miss.
TOP1_SLACK = 1.5
WRONG_ANSWER_SLACK, FORGETTING_SLACK = 1.0, 1.5

LEAST_COUNTED = 10


@dataclass(frozen=True)
class Sitting:
    """One set of models' marks. All sittings have the same questions, in the same order."""

    exam: Sequence[Mark]
    unvoted: Sequence[Mark]

    @property
    def answerable(self) -> list[Mark]:
        return [mark for mark in self.exam if mark.question.example.right]

    @property
    def merit(self) -> float:
        return _mean(self.exam, "merit")

    @property
    def answered(self) -> list[Mark]:
        return [mark for mark in self.exam if mark.answered]

    @property
    def precision(self) -> float:
        return _mean(self.answered, "right") if self.answered else 1.0

    def figures(self) -> dict[str, float | None]:
        """In percent; None where there is too little to count."""
        counted = {
            "top1": (self.answerable, "right"),
            "merit": (self.exam, "merit"),
            "precision": (self.answered, "right"),
            "recall": (self.answerable, "helps"),
            "unvoted_top1": (self.unvoted, "right"),
        }
        return {
            name: round(100 * _mean(marks, measure), 1) if len(marks) >= LEAST_COUNTED else None
            for name, (marks, measure) in counted.items()
        }


def objection(new: Sitting, live: Sitting, precision: float) -> str | None:
    """Why the new models must not go live, if they must not."""
    if _gain(new.exam, live.exam, "merit") <= CLEAR_GAIN:
        return "it was not clearly better on the held-out questions"
    if _gain(new.answerable, live.answerable, "right") < -TOP1_SLACK:
        return "it put the right answer first less often"
    if new.precision < min(precision, live.precision) and _gain(new.exam, live.exam, "misleads") > WRONG_ANSWER_SLACK:
        return "it gave more wrong answers with confidence"
    if _gain(new.unvoted, live.unvoted, "right") < -FORGETTING_SLACK:
        return "it did worse on entries and documents that have no votes"
    return None


def _gain(new: Sequence[Mark], live: Sequence[Mark], measure: str) -> float:
    differences = np.array(
        [
            after.question.weight * (float(getattr(after, measure)) - float(getattr(before, measure)))
            for after, before in zip(new, live, strict=True)
        ]
    )
    return float(differences.sum() / np.linalg.norm(differences)) if differences.any() else 0.0


def _mean(marks: Sequence[Mark], measure: str) -> float:
    weights = [mark.question.weight for mark in marks]
    return float(np.average([getattr(mark, measure) for mark in marks], weights=weights))
