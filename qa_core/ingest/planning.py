"""What must change in the store for it to agree with a source's files."""

from collections.abc import Collection
from dataclasses import replace

from qa_core.content import DEFAULT_COLLECTION
from qa_core.ingest.contents import Contents, Skip, renamed
from qa_core.ingest.ledger import Item, Known, Ledger
from qa_core.ingest.run import Run
from qa_core.ingest.summary import Action, Change, Kind
from qa_core.ingest.writing import FilePlan, Step, Table
from qa_core.store.knowledge import DocumentRow, EntryRow

KINDS: dict[Table, Kind] = {EntryRow: "entry", DocumentRow: "document"}


class Planner:
    def __init__(self, ledgers: dict[Table, Ledger], run: Run, collection: str | None) -> None:
        self.ledgers, self.collection = ledgers, collection
        self.names, self.overwrite_edits = run.names, run.overwrite_edits
        self.changes: dict[object, Change] = {}  # by row, as one that leaves a file may turn up in the next
        self.conflicts: dict[object, Skip] = {}
        self.unchanged = 0

    def files(self) -> set[str]:
        """Those that answers come from now."""
        return set().union(*(ledger.files() for ledger in self.ledgers.values()))

    def keep(self, file: str) -> None:
        self.unchanged += sum(not row.removed for ledger in self.ledgers.values() for row in ledger.rows_of(file))

    def plan(self, file: str, contents: Contents) -> FilePlan:
        plan = FilePlan(file, synonyms=contents.synonyms)
        collection = self.collection or DEFAULT_COLLECTION
        own = {} if self.collection else {key: self.names.spelled(name) for key, name in contents.collections.items()}

        def entry_items(keys: dict[str, str]) -> list[Item]:
            return [Item.of_entry(renamed(entry, keys), own.get(entry.id, collection)) for entry in contents.entries]

        entries = entry_items({})
        if keys := self.ledgers[EntryRow].free_keys(file, entries):
            entries = entry_items(keys)
        documents = [Item.of_document(document, collection) for document in contents.documents]
        keys = self.ledgers[DocumentRow].free_keys(file, documents)
        documents = [replace(item, key=keys.get(item.key, item.key)) for item in documents]
        self._compare(plan, EntryRow, entries, contents.spared)
        self._compare(plan, DocumentRow, documents, contents.spared)
        return plan

    def _compare(self, plan: FilePlan, table: Table, items: Collection[Item], spared: set[str]) -> None:
        for item, known in self.ledgers[table].match(plan.name, items):
            if known:
                self.changes.pop((table, known.id), None)
                self.conflicts.pop((table, known.id), None)
                self._continue(plan, table, item, known)
            else:
                self._record("added", plan, Step(table, None, item))
        for known in self.ledgers[table].rows_of(plan.name):
            if known.removed or known.key in spared or known.title in spared:
                continue
            if known.edited_by and not self.overwrite_edits:
                self._note_conflict(plan, known, "is gone from the file")
            else:
                self._record("removed", plan, Step(table, known, None))

    def _continue(self, plan: FilePlan, table: Table, item: Item, known: Known) -> None:
        moved = (known.key, known.file) != (item.key, plan.name)
        same = (known.digest, known.collection) == (item.digest, item.collection)
        if known.edited_by and not self.overwrite_edits:
            if item.digest == known.edited_digest and not known.removed:
                # The file has caught up with the edit, so it leads again.
                plan.steps.append(Step(table, known, replace(item, collection=known.collection)))
            elif moved:
                plan.steps.append(Step(table, known, item, rewrite=False))
            if item.digest in (known.digest, known.edited_digest):
                self.unchanged += not known.removed
            else:
                self._note_conflict(plan, known, "has changed in the file too")
        elif known.removed:
            self._record("added", plan, Step(table, known, item))
        elif moved or known.edited_by or not same:
            self._record("changed", plan, Step(table, known, item))
        else:
            self.unchanged += 1

    def _note_conflict(self, plan: FilePlan, known: Known, problem: str) -> None:
        plan.has_conflicts = True
        self.conflicts[EntryRow, known.id] = conflict(known, problem)

    def _record(self, action: Action, plan: FilePlan, step: Step) -> None:
        plan.steps.append(step)
        if subject := step.item or step.known:
            row = step.known.id if step.known else subject.key
            self.changes[step.table, row] = Change(action, KINDS[step.table], subject.key, subject.title)


def conflict(known: Known, problem: str) -> Skip:
    done, kept = ("deleted", "It stays deleted") if known.removed else ("edited", "The edit stands")
    reason = f'"{known.title}" was {done} by {known.edited_by} and {problem}. {kept}'
    return Skip(known.file, f"{reason}; import with --overwrite-edits to follow the file.", f"entry {known.key}")
