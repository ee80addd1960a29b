"""The trainings, worded for the report and the terminal."""

from dataclasses import dataclass
from typing import Any

from qa_core import KnowledgeBase, Settings
from qa_core.store.model_versions import VersionRow, base_identity, versions

LATEST = 20
MEASURES = {
    "top1": "Right answer first",
    "merit": "Overall score",
    "recall": "Answered, and rightly",
    "precision": "Answers that were right",
    "unvoted_top1": "Right first, where nobody voted",
}


@dataclass(frozen=True)
class Training:
    number: int
    date: str
    state: str
    verdict: str
    figures: dict[str, Any]

    @property
    def votes(self) -> str:
        return f"{self.figures['votes']:,}"

    def change(self, measure: str) -> str:
        return " → ".join(percent(self.figures[moment][measure]) for moment in ("before", "after"))


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1f}%"


def trainings(kb: KnowledgeBase) -> list[Training]:
    """The latest, and any older one that is still kept. Newest first."""
    with kb.database.read() as session:
        rows = [row for age, row in enumerate(versions(session)) if age < LATEST or row.kept]
    return [
        Training(row.id, f"{row.created_at:%Y-%m-%d}", _state(row, kb.settings), row.verdict, row.figures)
        for row in rows
    ]


def _state(row: VersionRow, settings: Settings) -> str:
    if not row.kept:
        return "erased" if row.parts else "not used"
    if not row.suits(settings):
        return "other methods" if row.base == base_identity(settings) else "other base models"
    return "live" if row.live else "kept"
