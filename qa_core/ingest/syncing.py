"""Bringing the store into step with one source."""

from dataclasses import replace
from importlib.metadata import version

from sqlalchemy import select

from qa_core.content import digest
from qa_core.curation.drafts import DraftRow
from qa_core.errors import ThreadQAError
from qa_core.ingest.batch import Batch
from qa_core.ingest.contents import ID_CHARACTERS, Contents, ReadOptions, Skip
from qa_core.ingest.files import Listing
from qa_core.ingest.ledger import Known, Ledger
from qa_core.ingest.planning import Planner, conflict
from qa_core.ingest.reading import Unit, find_units
from qa_core.ingest.run import Run, Source
from qa_core.ingest.summary import Change
from qa_core.ingest.writing import AREAS, FilePlan
from qa_core.store.knowledge import SourceRow
from qa_core.store.source_files import SourceFileRow


class Sync:
    def __init__(self, run: Run, source: Source) -> None:
        self.run, self.source = run, source
        self.skips: list[Skip] = []
        self.batch = Batch(run, source)
        with run.kb.database.read() as session:
            mine = SourceRow.location == source.location
            dropped = session.scalar(select(SourceRow.removed_at).where(mine))
            files = session.scalars(select(SourceFileRow).join(SourceRow).where(mine))
            self.stored = {file.name: file for file in files}
            self.known = {
                table: [Known.of(row, dropped) for row in session.scalars(select(table).join(SourceRow).where(mine))]
                for table in AREAS
            }

    def perform(self) -> None:
        source = self.source
        with Listing(source.path.resolve(), name=source.name, leave_out=source.leave_out) as listing:
            units, skips = find_units(listing)
            self.skips += [skip for skip in skips if source.covers(skip.file) or "" in listing.unseen]
            unseen = tuple(listing.unseen)
            present = {unit.name for unit in units}
            present |= {name for name in self.stored if name.startswith(unseen) or not source.covers(name)}
            units = [unit for unit in units if source.covers(unit.name)]
            changed, unchanged = self._sort_by_change(units)
            ledgers = {table: Ledger(rows, present=present, changed=changed) for table, rows in self.known.items()}
            self.planner = Planner(ledgers, self.run, source.options.get("collection"))
            self.answering = self.planner.files()
            for name in unchanged:
                self.planner.keep(name)
            found = self._read([unit for unit in units if unit.name in changed], changed)
        if found or unchanged or source.is_handed_over:
            self._remove([name for name in self.stored if name not in present])
        elif (self.answering or not source.leave_out) and not any(skip.failed for skip in self.skips):
            self._report_empty()
        self._report()

    def _sort_by_change(self, units: list[Unit]) -> tuple[dict[str, str], list[str]]:
        """The changed files with their fingerprints, and the unchanged."""
        reset = {row.file for rows in self.known.values() for row in rows if row.held and row.digest is None}
        context = f"{version('threadqa')} {sorted(self.source.options.items())}"
        changed, unchanged = {}, []
        for unit in units:
            try:
                fingerprint = digest(context + unit.fingerprint())
            except ThreadQAError as error:
                self.skips.append(Skip(unit.name, str(error)))
                continue
            same = unit.name in self.stored and self.stored[unit.name].fingerprint == fingerprint
            if same and unit.name not in reset and not self.run.overwrite_edits:
                unchanged.append(unit.name)
            else:
                changed[unit.name] = fingerprint
        return changed, unchanged

    def _read(self, units: list[Unit], fingerprints: dict[str, str]) -> bool:
        """Whether any of them held something."""
        options = ReadOptions(**{name: value for name, value in self.source.options.items() if name != "collection"})
        found, task = False, f"Importing {self.source.name}"
        for done, unit in enumerate(units):
            self.run.kb.progress(task, done, len(units))
            try:
                contents = unit.read(options)
                found |= not contents.is_empty or contents.withdrawn
                self._add(unit.name, contents, fingerprints[unit.name])
            except ThreadQAError as error:
                self.skips.append(Skip(unit.name, str(error)))
            if self.batch.is_full:
                self.batch.write()
        self.batch.write()
        if units:
            self.run.kb.progress(task, len(units), len(units))
        return found

    def _add(self, name: str, contents: Contents, fingerprint: str | None) -> None:
        """A file with no fingerprint is gone."""
        self.skips += contents.skips
        is_blank = contents.is_empty and not contents.withdrawn
        if is_blank and name in self.answering:
            raise ThreadQAError("It now holds nothing to import. What it held stays until you delete the file.")
        if is_blank and name not in self.stored:
            return
        if any(len(key) > ID_CHARACTERS for key in (name, *(document.id for document in contents.documents))):
            raise ThreadQAError(f"Its path, or an id in it, is over {ID_CHARACTERS} characters long. Shorten it.")
        plan = self.planner.plan(name, contents)
        if not (is_blank or plan.has_conflicts or any(skip.failed for skip in contents.skips)):
            plan.fingerprint = fingerprint
        plan.gone = fingerprint is None and not plan.has_conflicts
        self._note_extras(plan, contents)
        self.batch.add(plan)

    def _note_extras(self, plan: FilePlan, contents: Contents) -> None:
        changes = self.run.summary.changes
        before = self.stored[plan.name].synonyms if plan.name in self.stored else []
        old, new = ({", ".join(group) for group in groups} for groups in (before, plan.synonyms))
        changes += [Change("added", "synonyms", plan.name, group) for group in sorted(new - old)]
        changes += [Change("removed", "synonyms", plan.name, group) for group in sorted(old - new)]
        if contents.drafts:
            with self.run.kb.database.read() as session:
                proposed = set(session.scalars(select(DraftRow.origin)))
            plan.drafts = [draft for draft in contents.drafts if draft.origin not in proposed]
            changes += [Change("added", "draft", draft.origin, draft.question) for draft in plan.drafts]

    def _remove(self, names: list[str]) -> None:
        for name in names:
            self._add(name, Contents(withdrawn=True), None)
        self.batch.write()

    def _report_empty(self) -> None:
        kept = " Nothing was removed; `threadqa sources remove` does that." if self.answering else ""
        reason = f"It holds nothing to import. `threadqa import --help` lists the formats.{kept}"
        self.skips.append(Skip(self.source.only or self.source.name, reason))

    def _report(self) -> None:
        summary, name = self.run.summary, self.source.name
        summary.changes += self.planner.changes.values()
        summary.unchanged += self.planner.unchanged
        raced = (conflict(replace(known, edited_by="an editor"), "was being imported") for known in self.batch.raced)
        for skip in (*self.skips, *raced, *self.planner.conflicts.values()):
            summary.skips.append(skip if skip.file == name else replace(skip, file=f"{name}/{skip.file}"))
