"""Trying trained parts on held-out questions, in the int8 form that would serve."""

from dataclasses import replace

from qa_core.engine import KnowledgeBase
from qa_core.learning.exam import Question, paper, refitted, sit
from qa_core.learning.examples import gather_examples
from qa_core.learning.gate import Sitting
from qa_core.learning.holdout import split
from qa_core.learning.lessons import current_lessons
from qa_core.learning.pool import Pool
from qa_core.ranking.fit import STAGES
from qa_core.ranking.weights import Weights
from qa_core.runtime.models import Models, Trained
from qa_core.search.snapshot import Snapshot
from qa_core.settings import Settings

LEAST_TRAINING, LEAST_EXAMINED = 50, 20
LATE_INTERACTION_START = 3.5  # its weight, which the shipped fit lacks


class Trial:
    def __init__(self, kb: KnowledgeBase, settings: Settings, earlier_exam_share: float = 1.0) -> None:
        self._kb, self._settings = kb, settings
        self._loaded: dict[tuple[bytes | None, str], Snapshot] = {}
        self.shipped = self.snapshot(Trained())
        with kb.database.read() as session:
            lessons = current_lessons(session)
        taught = self.shipped.taught(lessons)
        self.lessons = taught.learned.lessons
        self.held = split(gather_examples(taught, kb.progress), self.shipped, earlier_exam_share)
        self.examined = sum(bool(example.right) for example in self.held.exam)
        self.trained_on = len(self.pool().anchors)

    @property
    def shortage(self) -> str | None:
        if self.trained_on >= LEAST_TRAINING and self.examined >= LEAST_EXAMINED:
            return None
        return (
            f"{self.trained_on} questions to learn from and {self.examined} to test with, where {LEAST_TRAINING} and "
            f"{LEAST_EXAMINED} are needed. That takes about 120 thumbs-up or extra phrasings in the FAQ."
        )

    def pool(self, trained: Trained | None = None) -> Pool:
        """A fresh one, whose negatives are mined by that encoder."""
        return Pool(self.held.training, self.snapshot(trained) if trained else self.shipped)

    def calibrated(self, trained: Trained, name: str) -> Trained:
        """With weights refitted to it."""
        start = self._starting_weights(trained)
        snapshot = self.without_held_out(replace(trained, weights=start))
        marks = sit(paper(self.held.tuning), snapshot, self._kb.progress, f"Calibrating {name}")
        return replace(trained, weights=refitted(marks, start))

    def examine(self, trained: Trained, name: str) -> Sitting:
        exam, probes = paper(self.held.exam), [Question(example, 1.0) for example in self.held.probes]
        marks = sit(exam + probes, self.without_held_out(trained), self._kb.progress, f"Testing {name}")
        unvoted = [mark for mark in marks if (right := mark.question.example.right) and not right & self.held.voted]
        return Sitting(marks[: len(exam)], unvoted)

    def snapshot(self, trained: Trained) -> Snapshot:
        """Untaught. Loading it stores its vectors, so no server has to make them."""
        kb = self._kb
        models = Models(self._settings.model_copy(update=trained.methods), trained, kb.progress)
        key = trained.encoder, models.settings.retriever
        if key not in self._loaded:
            self._loaded[key] = Snapshot.load(kb.database, models, kb.progress)
        return replace(self._loaded[key], models=models)

    def without_held_out(self, trained: Trained) -> Snapshot:
        return self.held.without_held_out(self.snapshot(trained), self.lessons)

    def _starting_weights(self, trained: Trained) -> Weights:
        weights = self.shipped.models.weights
        if not trained.late_interaction:
            return weights
        start = {"late_interaction": LATE_INTERACTION_START}
        return weights | {stage: {part: row | start for part, row in weights[stage].items()} for stage in STAGES}
