"""What an import did or, in a dry run, would do."""

from dataclasses import dataclass, field
from typing import Literal

from qa_core.ingest.contents import Skip

Action = Literal["added", "changed", "removed"]
Kind = Literal["entry", "document", "draft", "synonyms"]


@dataclass(frozen=True)
class Change:
    action: Action
    kind: Kind
    id: str
    title: str  # an entry's first question


@dataclass
class ImportSummary:
    changes: list[Change] = field(default_factory=list)
    unchanged: int = 0
    skips: list[Skip] = field(default_factory=list)
    new_collections: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)  # new questions that another source, or Slack, answers too

    @property
    def added(self) -> int:
        return self.count("added")

    @property
    def changed(self) -> int:
        return self.count("changed")

    @property
    def removed(self) -> int:
        return self.count("removed")

    @property
    def failed(self) -> bool:
        """Whether anything was left out that the user meant to import."""
        return any(skip.failed for skip in self.skips)

    def count(self, action: Action, kind: Kind | None = None) -> int:
        return sum(change.action == action and kind in (None, change.kind) for change in self.changes)

    def __str__(self) -> str:
        counts = f"{self.added} added, {self.changed} changed, {self.removed} removed"
        return f"{counts}, {self.unchanged} unchanged, {len(self.skips)} skipped"
