"""Training examples for use elsewhere, as sentence-transformers reads them."""

from collections.abc import Iterator

from qa_core.engine import KnowledgeBase
from qa_core.learning.examples import gather_examples, teachable
from qa_core.learning.lessons import current_lessons
from qa_core.learning.pool import Pool
from qa_core.learning.recipe import Negatives
from qa_core.learning.visibility import View


def triplets(kb: KnowledgeBase, kind: Negatives, count: int) -> Iterator[dict[str, str]]:
    """Up to `count` for each question, voted-down answers first. None holds private or restricted text."""
    with kb.database.read() as session:
        lessons = current_lessons(session, View().listed(session))
    snapshot = kb.live.current().taught(lessons)
    pool = Pool(teachable(gather_examples(snapshot, kb.progress)), snapshot, snapshot.open_collections)
    for row in pool.anchors:
        refused = pool.voted_down(row) if kind != "random" else []
        negatives = {pool.texts[other].target: other for other in (*refused, *pool.hardest(row, kind, count))}
        for negative in list(negatives.values())[:count]:
            texts = (row, pool.random.choice(pool.positives(row)), negative)
            yield dict(zip(("anchor", "positive", "negative"), (pool.texts[at].words for at in texts), strict=True))
