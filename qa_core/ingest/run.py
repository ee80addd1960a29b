"""What to import, and what the sources of one import share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_core.ingest.collection_names import CollectionNames
from qa_core.ingest.summary import ImportSummary
from qa_core.store.base import now

if TYPE_CHECKING:
    from qa_core import KnowledgeBase


@dataclass(frozen=True)
class Source:
    location: str  # an absolute path, or a name like "upload:handbook.pdf"
    path: Path
    options: dict[str, Any]  # "collection" and the fields of ReadOptions, where given
    only: str | None = None  # a file or folder below it, when the rest is to be left alone
    leave_out: tuple[Path, ...] = ()  # what is a source of its own

    @property
    def is_on_disk(self) -> bool:
        return Path(self.location).is_absolute()

    @property
    def name(self) -> str:
        return self.path.name if self.is_on_disk else self.location.split(":", 1)[-1]

    @property
    def is_handed_over(self) -> bool:
        """Whether the part to import has become a source of its own."""
        return self.only is not None and self.path.resolve() / self.only in self.leave_out

    def covers(self, file: str) -> bool:
        return self.only is None or f"{file}/".startswith(f"{self.only}/")


class Run:
    def __init__(self, kb: "KnowledgeBase", *, dry_run: bool, overwrite_edits: bool) -> None:
        self.kb, self.dry_run, self.overwrite_edits = kb, dry_run, overwrite_edits
        self.started = now()  # stamped on every removal, which is how one import's removals are found again
        self.names = CollectionNames(kb.database)
        self.summary = ImportSummary(new_collections=self.names.new)
