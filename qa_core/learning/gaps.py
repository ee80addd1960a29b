"""Questions that got no good answer, grouped by meaning."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

import numpy as np
from sqlalchemy import or_, select

from qa_core.engine import KnowledgeBase
from qa_core.learning.visibility import View
from qa_core.store.conversations import TurnRow, VoteRow
from qa_core.store.knowledge import EntryRow

LATEST = 3_000  # turns that are grouped
SAME_TOPIC = 0.55  # the mean cosine between two groups that are joined


@dataclass(frozen=True)
class Gap:
    questions: tuple[str, ...]  # distinct; the most typical first
    count: int
    last_asked: datetime


def unanswered(kb: KnowledgeBase, view: View, limit: int = 10) -> list[Gap]:
    """Most asked first. A group leaves the list once an entry has been written that answers it."""
    votes = select(VoteRow.id).where(VoteRow.turn_id == TurnRow.id)
    failed = or_(TurnRow.kind != "answer", votes.where(VoteRow.verdict == "down").exists())
    turns = select(TurnRow.resolved, TurnRow.created_at).where(
        TurnRow.resolved != "", failed, ~votes.where(VoteRow.verdict != "down").exists()
    )
    with kb.database.read() as session:
        asked = session.execute(turns.where(view.listed(session)).order_by(TurnRow.created_at.desc()).limit(LATEST))
        times = defaultdict(list)
        for question, moment in asked:
            times[question].append(moment)
    gaps = sorted(_grouped(kb, times), key=lambda gap: (gap.count, gap.last_asked), reverse=True)
    return list(islice((gap for gap in gaps if not _filled(kb, gap, view)), limit))


def _grouped(kb: KnowledgeBase, times: dict[str, list[datetime]]) -> list[Gap]:
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import, and `serve` should not wait

    if not times:
        return []
    questions = list(times)
    vectors = np.array(kb.live.current().vectors.questions(questions))
    counts = np.array([len(times[question]) for question in questions])
    groups = np.ones(1, int)
    if len(questions) > 1:
        distances = np.maximum(1 - vectors @ vectors.T, 0)[np.triu_indices(len(questions), 1)]
        groups = fcluster(linkage(distances, "average"), 1 - SAME_TOPIC, "distance")
    gaps = []
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        typical = rows[np.argsort(-vectors[rows] @ (counts[rows] @ vectors[rows]), kind="stable")]
        last = max(times[questions[row]][0] for row in rows)
        gaps.append(Gap(tuple(questions[row] for row in typical), int(counts[rows].sum()), last))
    return gaps


def _filled(kb: KnowledgeBase, gap: Gap, view: View) -> bool:
    found = kb.similar_entries(gap.questions[0], collections=view.collections)
    if not found or found[0].confidence < kb.live.models().line:
        return False
    with kb.database.read() as session:
        written = session.scalar(select(EntryRow.updated_at).filter_by(id=found[0].entry_id))
    return written is not None and written > gap.last_asked
