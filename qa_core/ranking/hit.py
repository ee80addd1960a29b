from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from qa_core.documents.reader import Extract
from qa_core.search.passages import Columns
from qa_core.search.query import Target

# The regressions divide their weight among like texts. Of any other feature, the best value counts.
_JOINED: dict[str, np.ufunc] = {
    "ridge": np.add,
    "phrasing_ridge": np.add,
    "learned_ridge": np.add,
    "worst_miss": np.minimum,
}


@dataclass(eq=False)
class Hit:
    """A candidate in the running. Each stage adds features, and scores it anew."""

    target: Target
    features: dict[str, float]
    richness: float = 0.0  # of the entries around it: 0 with one phrasing each, 1 with many and little else
    phrasings: Sequence[str] = ()  # those of an entry that were near the question, nearest first
    likes: int = 0  # thumbs-up on it among the questions nearest to this one
    sentence_scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    extract: Extract | None = None
    says: str = ""  # its answer in brief; rivals that say the same back each other up
    stage: str = "retrieved"  # whose weights last scored it
    score: float = 0.0
    share: float = 0.0  # its chance of being the best of its rivals
    unlifted_share: float = 0.0  # the same without the lead that thin votes give
    confidence: float = 0.0

    @property
    def part(self) -> str:
        return "passage" if self.target.kind == "passage" else "sparse_faq"

    @property
    def blend(self) -> dict[str, float]:
        """The parts of a model that judge it, and their shares."""
        return {self.part: 1 - self.richness, "rich_faq": self.richness}


def joiner(feature: str) -> np.ufunc:
    """Makes one value of those of a candidate's passages, or of its copies."""
    return _JOINED.get(feature, np.maximum)


def feature_rows(columns: Columns) -> list[dict[str, float]]:
    return [dict(zip(columns, row, strict=True)) for row in np.column_stack(list(columns.values())).tolist()]
