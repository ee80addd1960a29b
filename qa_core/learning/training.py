"""One training, from the standing votes to a version that is live or turned down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from qa_core.engine import KnowledgeBase
from qa_core.errors import ThreadQAError
from qa_core.learning.gate import Sitting, objection
from qa_core.learning.lessons import contributors
from qa_core.learning.recipe import Recipe
from qa_core.learning.trial import Trial
from qa_core.methods.catalogue import METHODS, Method, alternatives
from qa_core.methods.material import Material
from qa_core.methods.reading_data import NoReadingExamples, ReadingExample
from qa_core.runtime.models import Trained
from qa_core.store import model_versions
from qa_core.store.base import now
from qa_core.store.model_versions import VersionRow

DEFAULT_PARTS = {"encoder": "the encoder", "matcher": "Keyword-BERT", "weights": "the weights"}
UNTESTED = Sitting([], [])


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
        tuned = [part for part in DEFAULT_PARTS if getattr(self.trained, part) and part not in self.trained.methods]
        return [*self.trained.methods.values(), *tuned]

    @property
    def standing(self) -> tuple[int, bool, float]:
        """The methods that the team chose come before a better score."""
        return len(self.trained.methods), self.objection is None, self.sitting.merit


def check_reading(kb: KnowledgeBase, has_examples: bool) -> None:
    """So that nobody waits out a training which cannot do what they meant."""
    name = kb.settings.reading
    if has_examples and name not in METHODS:
        raise ThreadQAError(
            f"The default reader is not trained. Set THREADQA_READING to one of {', '.join(alternatives('reading'))}."
        )
    if name in METHODS and not has_examples and not model_versions.kept_reader(kb.database, kb.settings):
        raise NoReadingExamples(name)


def train(kb: KnowledgeBase, recipe: Recipe | None = None, reading: Sequence[ReadingExample] = ()) -> Outcome:
    """Nothing changes but in the last transaction, so it may be interrupted at any time."""
    with kb.database.lock("train", wait=False) as ours:
        if not ours:
            raise ThreadQAError("Another training is running on this database. Wait for it; see `threadqa models`.")
        try:
            return Training(kb, recipe or Recipe(), reading).run()
        finally:
            with kb.database.write() as session:
                model_versions.discard_stray_vectors(session)


class Training:
    def __init__(self, kb: KnowledgeBase, recipe: Recipe, reading: Sequence[ReadingExample]) -> None:
        self._kb, self._recipe, self._reading, self._started = kb, recipe, reading, now()
        with kb.database.read() as session:
            self._people, live = contributors(session), model_versions.live_version(session, kb.settings)
        self.trial = Trial(kb, kb.settings, live.exam_share if live else 1.0)
        self._live = UNTESTED

    def run(self) -> Outcome:
        trial, kb = self.trial, self._kb
        if trial.shortage and not self._reading:
            return Outcome(
                f"Too little to train on, so nothing changed: {trial.shortage} "
                "Votes take effect at once even without training."
            )
        from qa_core.learning.trainer import set_up

        set_up(trial.shipped.models.threads)
        if trial.shortage:
            untested = Contender(self._with_methods(Trained()), UNTESTED, "there are too few votes to test it on")
            return self._conclude(untested, [])
        live = model_versions.live_trained(kb.database, kb.settings) or Trained()
        self._live = trial.examine(live, "the live models")
        tried = self.contenders()
        return self._conclude(max(tried, key=lambda contender: contender.standing), tried)

    def contenders(self) -> list[Contender]:
        """Each part joins the best so far, so one that does not help is left out."""
        from qa_core.learning.tune_encoder import tune_encoder
        from qa_core.learning.tune_matcher import tune_matcher

        names, chosen, progress = self._kb.settings.model_names(), self._kb.settings.methods(), self._kb.progress
        base = Trained(methods={stage: name for stage, name in chosen.items() if not METHODS[name].learns})
        pool = self.trial.pool()

        def best() -> Trained:
            return max(tried, key=lambda contender: contender.standing).trained

        tried = [self._judge(base, "the weights")]
        encoder = tune_encoder(pool, names["encoder"], self._recipe, progress)
        tried.append(self._judge(replace(base, encoder=encoder), "the encoder"))
        wanted = "matcher" in names and "matcher" not in chosen
        if wanted and (matcher := tune_matcher(pool, names["matcher"], self._recipe, progress)):
            tried.append(self._judge(replace(best(), matcher=matcher), "Keyword-BERT"))
        if chosen != base.methods and (trained := self._with_methods(best())).methods != base.methods:
            tried.append(self._judge(trained, " and ".join(trained.methods.values())))
        return tried

    def _with_methods(self, trained: Trained) -> Trained:
        """With each chosen method that there is enough to train."""
        material = Material(self.trial.pool(trained), self._reading, self._recipe, self._kb.progress)
        for name in self._kb.settings.methods().values():
            if made := self._made(METHODS[name], material):
                trained = trained.using(name, made)
        return trained

    def _made(self, method: Method, material: Material) -> bytes | None:
        if method.stage != "reading":
            return method.train(material) if method.learns and not self.trial.shortage else None
        if self._reading:
            return method.train(material)
        return model_versions.kept_reader(self._kb.database, self._kb.settings)

    def _judge(self, trained: Trained, name: str) -> Contender:
        trained = self.trial.calibrated(trained, name)
        sitting = self.trial.examine(trained, name)
        return Contender(trained, sitting, objection(sitting, self._live, self._kb.settings.precision))

    def _figures(self, best: Contender, tried: Sequence[Contender]) -> dict[str, Any]:
        return {
            "votes": len(self.trial.lessons),
            "trained_on": self.trial.trained_on,
            "held_out": len(best.sitting.answerable),
            "recipe": vars(self._recipe),
            "before": self._live.figures(),
            "after": best.sitting.figures(),
            "tried": [{"parts": each.parts, "objection": each.objection} | each.sitting.figures() for each in tried],
        }

    def _conclude(self, best: Contender, tried: Sequence[Contender]) -> Outcome:
        kb, trained = self._kb, best.trained
        encoder = self.trial.snapshot(trained).taught(self.trial.lessons).models.encoder
        row = VersionRow(created_at=self._started, parts=[], kept=False, figures=self._figures(best, tried))
        row.base, row.exam_share = model_versions.base_identity(kb.settings), self.trial.held.exam_share
        with kb.database.write() as session:
            erased = None if self._people <= contributors(session) else "somebody's votes were erased while it ran"
            reason = erased or best.objection
            names = ", ".join(DEFAULT_PARTS.get(part, part) for part in best.parts)
            row.verdict = f"Turned down: {reason}." if reason else f"Went live: {names}."
            # A method that the team asked for is kept even if it loses, so that they can still try it.
            if not reason or (not erased and any(METHODS[name].learns for name in trained.methods.values())):
                row.trained, row.kept, row.people = trained, True, sorted(self._people)
                row.encoder_name = encoder.name if trained.encoder else None
            session.add(row)
            session.flush()
            if not reason:
                row.parts = best.parts
                model_versions.switch_to(session, row)
            if row.kept:
                model_versions.discard_old_versions(session)
        return Outcome(self._summary(row, best, reason), row)

    def _summary(self, row: VersionRow, best: Contender, reason: str | None) -> str:
        said = f"Version {row.id} is live. Running servers switch to it by themselves."
        if reason:
            said = f"Kept the live models. The new one was turned down: {reason}."
        if reason and row.kept:
            said += f" To use it all the same, run `threadqa models use {row.id}`."
        for name in self._kb.settings.methods().values():
            if METHODS[name].learns and name not in best.parts:
                said += f" There was too little for {name} to learn from."
        return said
