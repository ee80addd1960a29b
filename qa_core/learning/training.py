"""One training, from the standing votes to a version that is live or turned down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from qa_core.engine import KnowledgeBase
from qa_core.errors import ThreadQAError
from qa_core.faq.phrasings import Lesson
from qa_core.learning.exam import Question, paper, refitted, sit
from qa_core.learning.examples import gather_examples
from qa_core.learning.gate import Sitting, objection
from qa_core.learning.holdout import Split, split
from qa_core.learning.lessons import contributors, current_lessons
from qa_core.learning.pool import Pool
from qa_core.learning.recipe import Recipe
from qa_core.runtime.models import Models, Trained
from qa_core.search.snapshot import Snapshot
from qa_core.store import model_versions
from qa_core.store.base import now
from qa_core.store.model_versions import VersionRow

LEAST_TRAINING, LEAST_EXAMINED = 50, 20
PART_NAMES = {"encoder": "the encoder", "matcher": "Keyword-BERT", "weights": "the weights"}


@dataclass(frozen=True)
class Outcome:
    summary: str
    version: VersionRow | None = None  # none if there was too little to train on


@dataclass(frozen=True)
class Contender:
    trained: Trained
    sitting: Sitting
    objection: str | None

    @property
    def parts(self) -> list[str]:
        return [part for part in PART_NAMES if getattr(self.trained, part)]

    @property
    def standing(self) -> tuple[bool, float]:
        return self.objection is None, self.sitting.merit


def train(kb: KnowledgeBase, recipe: Recipe | None = None) -> Outcome:
    """Nothing changes but in the last transaction, so it may be interrupted at any time."""
    with kb.database.lock("train", wait=False) as ours:
        if not ours:
            raise ThreadQAError("Another training is running on this database. Wait for it; see `threadqa models`.")
        try:
            return _train(kb, recipe or Recipe())
        finally:
            with kb.database.write() as session:
                model_versions.discard_stray_vectors(session)


def _train(kb: KnowledgeBase, recipe: Recipe) -> Outcome:
    started = now()
    with kb.database.read() as session:
        people, lessons = contributors(session), current_lessons(session)
        live = model_versions.live_version(session, kb.settings)
    shipped = Snapshot.load(kb.database, Models(kb.settings, progress=kb.progress), kb.progress)
    taught = shipped.taught(lessons)
    held = split(gather_examples(taught, kb.progress), shipped, live.exam_share if live else 1.0)
    pool = Pool(held.training, shipped)
    examined = sum(bool(example.right) for example in held.exam)
    if len(pool.anchors) < LEAST_TRAINING or examined < LEAST_EXAMINED:
        return Outcome(
            f"Too little to train on, so nothing changed: {len(pool.anchors)} questions to learn from and {examined} "
            f"to test with, where {LEAST_TRAINING} and {LEAST_EXAMINED} are needed. That takes about 120 thumbs-up or "
            "extra phrasings in the FAQ. Votes take effect at once even without training."
        )

    trial = Trial(kb, shipped, taught.learned.lessons, held)
    contenders = trial.contenders(pool, recipe)
    best = max(contenders, key=lambda contender: contender.standing)
    figures = {
        "votes": len(taught.learned.lessons),
        "trained_on": len(pool.anchors),
        "held_out": examined,
        "recipe": vars(recipe),
        "before": trial.live.figures(),
        "after": best.sitting.figures(),
        "tried": [{"parts": each.parts, "objection": each.objection} | each.sitting.figures() for each in contenders],
    }
    base = model_versions.base_identity(kb.settings)
    row = VersionRow(created_at=started, base=base, parts=[], figures=figures, exam_share=held.exam_share)
    return _conclude(kb, row, best, trial.snapshot(best.trained).taught(lessons), people)


class Trial:
    """Tries trained parts against the live models, in the int8 form that would serve."""

    def __init__(self, kb: KnowledgeBase, shipped: Snapshot, lessons: Sequence[Lesson], held: Split) -> None:
        self._kb, self._shipped, self._lessons, self.held = kb, shipped, lessons, held
        self._loaded: dict[bytes | None, Snapshot] = {None: shipped}
        self._exam = paper(held.exam)
        live = model_versions.live_trained(kb.database, kb.settings) or Trained()
        self.live = self._sit(self.without_held_out(live), "Testing the live models")

    def contenders(self, pool: Pool, recipe: Recipe) -> list[Contender]:
        """Each part joins the best so far, so one that does not help is left out."""
        from qa_core.learning.trainer import set_up
        from qa_core.learning.tune_encoder import tune_encoder
        from qa_core.learning.tune_matcher import tune_matcher

        set_up(self._shipped.models.threads)
        names, progress = self._kb.settings.model_names(), self._kb.progress
        tried = [self.judge(Trained(), "the weights")]
        tried.append(self.judge(Trained(tune_encoder(pool, names["encoder"], recipe, progress)), "the encoder"))
        if "matcher" in names and (matcher := tune_matcher(pool, names["matcher"], recipe, progress)):
            best = max(tried, key=lambda contender: contender.standing)
            tried.append(self.judge(Trained(best.trained.encoder, matcher), "Keyword-BERT"))
        return tried

    def judge(self, trained: Trained, name: str) -> Contender:
        snapshot = self.without_held_out(trained)
        marks = sit(paper(self.held.tuning), snapshot, self._kb.progress, f"Calibrating {name}")
        trained = replace(trained, weights=refitted(marks, self._shipped.models.weights))
        sitting = self._sit(replace(snapshot, models=Models(self._kb.settings, trained)), f"Testing {name}")
        return Contender(trained, sitting, objection(sitting, self.live, self._kb.settings.precision))

    def snapshot(self, trained: Trained) -> Snapshot:
        """Loading it stores its vectors, so no server has to make them."""
        models = Models(self._kb.settings, trained)
        if trained.encoder not in self._loaded:
            self._loaded[trained.encoder] = Snapshot.load(self._kb.database, models, self._kb.progress)
        return replace(self._loaded[trained.encoder], models=models)

    def without_held_out(self, trained: Trained) -> Snapshot:
        return self.held.without_held_out(self.snapshot(trained), self._lessons)

    def _sit(self, snapshot: Snapshot, task: str) -> Sitting:
        probes = [Question(example, 1.0) for example in self.held.probes]
        marks = sit(self._exam + probes, snapshot, self._kb.progress, task)
        unvoted = [mark for mark in marks if (right := mark.question.example.right) and not right & self.held.voted]
        return Sitting(marks[: len(self._exam)], unvoted)


def _conclude(kb: KnowledgeBase, row: VersionRow, best: Contender, snapshot: Snapshot, people: set[str]) -> Outcome:
    with kb.database.write() as session:
        erased = None if people <= contributors(session) else "somebody's votes were erased while it ran"
        if reason := best.objection or erased:
            row.verdict = f"Turned down: {reason}."
            session.add(row)
            return Outcome(f"Kept the live models. The new one was turned down: {reason}.", row)
        trained = best.trained
        row.parts, row.kept, row.people = best.parts, True, sorted(people)
        row.encoder, row.matcher, row.weights = trained.encoder, trained.matcher, trained.weights
        row.encoder_name = snapshot.models.encoder.name if trained.encoder else None
        row.verdict = f"Went live: {', '.join(PART_NAMES[part] for part in best.parts)}."
        session.add(row)
        session.flush()
        model_versions.switch_to(session, row)
        model_versions.discard_old_versions(session)
    return Outcome(f"Version {row.id} is live. Running servers switch to it by themselves.", row)
