import time
from collections.abc import Sequence

from qa_core.ranking.hit import Hit
from qa_core.reply import Stage
from qa_core.search.snapshot import Snapshot


class Trace:
    """Times the stages of one question, and notes who led after each."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.stages: list[Stage] = []
        self._snapshot = snapshot
        self._since = time.perf_counter()

    def done(self, stage: str, ranked: Sequence[Hit] = ()) -> None:
        start, self._since = self._since, time.perf_counter()
        ranking = tuple((self._name(hit), round(hit.share, 3)) for hit in ranked[:5])
        self.stages.append(Stage(stage, round(1000 * (self._since - start), 2), ranking))

    def _name(self, hit: Hit) -> str:
        if hit.target.kind == "entry":
            return self._snapshot.faq.entries[hit.target.id].entry.id
        return f"{self._snapshot.documents[hit.target.id].source} #{hit.target.id}"
