"""Training methods on a team's own questions, and scoring them side by side on others."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from qa_core.dialogue.readings import make_query
from qa_core.engine import KnowledgeBase
from qa_core.faq.matcher import Shortlisted
from qa_core.learning.exam import Question, sit
from qa_core.learning.examples import answer_key, whole_scope
from qa_core.learning.recipe import Recipe
from qa_core.learning.trainer import set_up
from qa_core.learning.trial import Trial
from qa_core.learning.tune_matcher import tune_matcher
from qa_core.methods.catalogue import DEFAULTS, METHODS, stage_of
from qa_core.methods.material import Material
from qa_core.methods.reading_data import ReadingExample, hold_out
from qa_core.ranking.hit import Hit
from qa_core.ranking.retrieval import retrieve
from qa_core.ranking.trace import Trace
from qa_core.runtime.models import Trained
from qa_core.search.query import Query, Target
from qa_core.search.snapshot import Snapshot

SHORTLIST = 10
MOST_READ = 150  # held-out questions that a reader is scored on

Asked = tuple[str, Callable[[Target], bool]]  # a question, and what answers it


@dataclass(frozen=True)
class Result:
    """Shares are in percent and times are medians. None is for what does not apply."""

    method: str
    in_pipeline: float | None = None  # right answer first
    question_ms: float | None = None
    alone: float | None = None  # right first among retrieval's best ten; for a reader, span F1
    alone_ms: float | None = None
    megabytes: float | None = None
    training_seconds: float | None = None


class Comparison:
    """Each method takes its stage in the pipeline as it ships, and gets refitted weights. No model is stored."""

    def __init__(self, kb: KnowledgeBase, recipe: Recipe, reading: Sequence[ReadingExample] = ()) -> None:
        self._progress, self._recipe = kb.progress, recipe
        self.trial = Trial(kb, kb.settings.model_copy(update=DEFAULTS))
        self._reading, self._unread = hold_out(reading)
        set_up(self.trial.shipped.models.threads)

    def result(self, name: str) -> Result:
        began = time.perf_counter()
        if (trained := self.train(name)) is None:
            return Result(name)
        seconds, stage = time.perf_counter() - began, stage_of(name)
        snapshot = self.trial.without_held_out(self.trial.calibrated(trained, name))
        alone = self.read(snapshot) if stage == "reading" else score_alone(name, self._exam, snapshot)
        made = getattr(trained, stage or "", None)
        learned = (len(made) / 1e6, seconds) if made else (None, None)
        return Result(name, *self._in_pipeline(name, snapshot), *alone, *learned)

    def train(self, name: str) -> Trained | None:
        """None if there is too little to learn from."""
        material = Material(self.trial.pool(), self._reading, self._recipe, self._progress)
        if name == DEFAULTS["matcher"]:
            base = material.models.get("matcher")
            matcher = base and tune_matcher(material.pool, base, self._recipe, self._progress)
            return Trained(matcher=matcher) if matcher else None
        if name not in METHODS or not METHODS[name].learns:
            return Trained(methods={"retriever": name} if name in METHODS else {})
        made = METHODS[name].train(material) if self._reading or METHODS[name].stage != "reading" else None
        return Trained().using(name, made) if made else None

    @cached_property
    def _exam(self) -> list[Asked]:
        key = partial(answer_key, snapshot=self.trial.shipped)

        def is_among(answers: set[str], target: Target) -> bool:
            return key(target) in answers

        answerable = [example for example in self.trial.held.exam if example.right]
        return [(each.question, partial(is_among, set(map(key, each.right)))) for each in answerable]

    def _in_pipeline(self, name: str, snapshot: Snapshot) -> tuple[float | None, float | None]:
        moments = [time.perf_counter()]

        def progress(task: str, done: int, total: int) -> None:
            moments.append(time.perf_counter())
            self._progress(task, done, total)

        snapshot.models.encoder.question.cache_clear()
        questions = [Question(example, 1.0) for example in self.trial.held.exam if example.right]
        marks = sit(questions, snapshot, progress, f"Testing {name}")
        return _summary([mark.right for mark in marks], np.diff(moments).tolist())

    def read(self, snapshot: Snapshot) -> tuple[float | None, float | None]:
        reader, overlaps, seconds = snapshot.models.reader, [], []
        for example in self._unread[:: len(self._unread) // MOST_READ + 1] if reader else ():
            assert reader
            began = time.perf_counter()
            span = reader.score(example.questions[-1], example.questions, example.text).best_span()
            seconds.append(time.perf_counter() - began)
            overlaps.append(example.f1(span))
        return _summary(overlaps, seconds)


def score_alone(name: str, questions: Sequence[Asked], snapshot: Snapshot) -> tuple[float | None, float | None]:
    """How often the method's own score puts the right one first of retrieval's best ten, and the time that it takes."""
    scope, rights, seconds = whole_scope(snapshot), [], []
    for question, is_right in questions:
        query = make_query(question, snapshot)
        hits = retrieve(query, scope, Trace(snapshot)).hits[:SHORTLIST]
        if stage_of(name) == "matcher":
            hits = [hit for hit in hits if hit.target.kind == "entry"]
        # Ties would otherwise go to retrieval's choice.
        hits.sort(key=lambda hit: hit.target)
        began = time.perf_counter()
        rights.append(bool(hits) and is_right(hits[int(np.argmax(_scores(name, query, hits, snapshot)))].target))
        seconds.append(time.perf_counter() - began)
    return _summary(rights, seconds)


def _scores(name: str, query: Query, hits: Sequence[Hit], snapshot: Snapshot) -> np.ndarray:
    models = snapshot.models
    if models.late_interaction:
        return models.late_interaction.score(query.text, [hit.target for hit in hits], snapshot)
    if stage_of(name) == "matcher" and models.matcher:
        listed = [Shortlisted.of(hit, snapshot.faq) for hit in hits]
        return models.matcher.score(query.text, listed, snapshot.keywords)
    entries, passages = (index.retriever.match(query) for index in (snapshot.faq.answers, snapshot.documents.index))
    return np.array(
        [
            entries[snapshot.faq.answer_owners == key].max()
            if kind == "entry"
            else passages[snapshot.documents.row_of[key]]
            for kind, key in (hit.target for hit in hits)
        ]
    )


def _summary(marks: Sequence[float], seconds: Sequence[float]) -> tuple[float | None, float | None]:
    return (100 * float(np.mean(marks)), 1000 * float(np.median(seconds))) if marks else (None, None)
