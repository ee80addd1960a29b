from dataclasses import dataclass, field

import numpy as np

from qa_core.documents.reader import Extract
from qa_core.search.passages import Columns
from qa_core.search.query import Target


@dataclass(eq=False)
class Hit:
    """A candidate in the running. Each stage adds features, and scores it anew."""

    target: Target
    # The weights that score it, and their shares: an entry is scored between those for an FAQ with one
    # phrasing an entry and those for an FAQ with many.
    blend: dict[str, float]
    features: dict[str, float]
    phrasing: str = ""  # an entry's nearest
    sentence_scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    extract: Extract | None = None
    says: str = ""  # its answer in brief; rivals that say the same back each other up
    stage: str = "retrieved"  # whose weights last scored it
    score: float = 0.0
    share: float = 0.0  # its chance of being the best of its rivals
    confidence: float = 0.0


def feature_rows(columns: Columns) -> list[dict[str, float]]:
    return [dict(zip(columns, row, strict=True)) for row in np.column_stack(list(columns.values())).tolist()]
