"""Embedding and storing a little at a time, so that memory stays level and a server never waits long to write."""

from collections.abc import Iterator, Sequence

from sqlalchemy.orm import Session

from qa_core.content import DEFAULT_COLLECTION, FaqEntry
from qa_core.ingest.ledger import Known
from qa_core.ingest.run import Run, Source
from qa_core.ingest.writing import FilePlan, Step, save_source, stage_steps, write_plans
from qa_core.store.knowledge import SourceRow

BATCH_TEXTS = 200


class Batch:
    def __init__(self, run: Run, source: Source) -> None:
        self.raced: list[Known] = []
        self._run, self._source = run, source
        self._plans: list[FilePlan] = []
        self._texts = 0

    @property
    def is_full(self) -> bool:
        return self._texts >= BATCH_TEXTS

    def add(self, plan: FilePlan) -> None:
        self._plans.append(plan)
        self._texts += 1 + sum(step.texts for step in plan.steps)

    def write(self) -> None:
        plans, self._plans, self._texts = self._plans, [], 0
        if self._run.dry_run or not plans:
            return
        *earlier, last = plans  # only the file that filled the batch can be large
        if len(chunks := list(_chunks([step for step in last.steps if step.known is None]))) > 1:
            self._store(earlier)
            self._stage(last, chunks)
            plans = [last]
        self._store(plans)

    def _store(self, plans: Sequence[FilePlan]) -> None:
        self._embed([step for plan in plans for step in plan.steps])
        with self._run.kb.database.write() as session:
            self.raced += write_plans(session, self._save_source(session), plans, self._run.started)

    def _stage(self, plan: FilePlan, chunks: Sequence[Sequence[Step]]) -> None:
        task = f"Embedding {plan.name}"
        for done, steps in enumerate(chunks):
            self._run.kb.progress(task, done, len(chunks))
            self._embed(steps)
            with self._run.kb.database.write() as session:
                stage_steps(session, self._save_source(session), plan, steps)
        self._run.kb.progress(task, len(chunks), len(chunks))
        plan.steps = [step for step in plan.steps if step.known]

    def _embed(self, steps: Sequence[Step]) -> None:
        if items := [step.item.content for step in steps if step.item and step.rewrite]:
            entries = [item for item in items if isinstance(item, FaqEntry)]
            self._run.kb.prepare(entries, [passage for item in items if isinstance(item, list) for passage in item])

    def _save_source(self, session: Session) -> SourceRow:
        options = self._source.options
        return save_source(session, self._source.location, options.get("collection", DEFAULT_COLLECTION), options)


def _chunks(steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
    start = texts = 0
    for end, step in enumerate(steps, 1):
        texts += step.texts
        if texts >= BATCH_TEXTS or end == len(steps):
            yield steps[start:end]
            start, texts = end, 0
