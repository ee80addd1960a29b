"""Top-1 with one part of the pipeline taken out, and nothing refitted.

    python -m benchmarks.ablations SHARED WORK

WORK is the folder that `python -m fitting.rebuild` used.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import typer

from fitting.datasets import SUITES, from_folder
from fitting.races import snapshot_of
from qa_core.cases import read_cases
from qa_core.evaluation import Case, Rehearsal, figures
from qa_core.faq import keywords
from qa_core.pipeline import BUDGET
from qa_core.ranking.cascade import Budget
from qa_core.ranking.fit import STAGES
from qa_core.search.snapshot import Snapshot

SCORED = ("docs-handbook", "faq-mattress", "faq-who", "mixed-cdc", "docs-squad")


@dataclass(frozen=True)
class Ablation:
    name: str
    features: tuple[str, ...] = ()  # those with one of these in their names get no weight in the ranking
    budget: Budget = BUDGET
    history: bool = True
    keyword_weight: float = keywords.KEYWORD_WEIGHT

    def top1(self, snapshot: Snapshot, cases: list[Case]) -> float | None:
        weights = snapshot.models.weights
        cut = {
            stage: {
                part: {name: value for name, value in row.items() if not any(word in name for word in self.features)}
                for part, row in weights[stage].items()
            }
            for stage in STAGES
        }
        rehearsal = Rehearsal(snapshot)
        cases = cases if self.history else [replace(case, thread=None) for case in cases]
        with patch.dict(weights, cut), patch.object(keywords, "KEYWORD_WEIGHT", self.keyword_weight):
            return figures([rehearsal.answer(case, self.budget) for case in cases])["top1"]


ABLATIONS = (
    Ablation("nothing"),
    Ablation("the thread's history", history=False),
    Ablation("keywords' extra weight", keyword_weight=1.0),
    Ablation("ridge regression", ("ridge",)),
    Ablation("word matching, in the ranking", ("bm25", "cover", "miss", "asked")),
    Ablation("best sentences (Birch)", ("sentence_co", "document_best")),
    Ablation("the reader's scores, in the ranking", ("span",)),
    Ablation("the reader", budget=Budget(read=0)),
    Ablation("the reader and both cross-encoders", budget=Budget(reranked=0)),
)


def main(shared: Path, work: Path) -> None:
    for suite in SCORED:
        dataset = from_folder(shared / "suites" / suite)
        with snapshot_of(dataset, work, work / f"{suite}.json" if suite in SUITES else None) as snapshot:
            cases = read_cases(dataset.queries)
            print(suite, {ablation.name: ablation.top1(snapshot, cases) for ablation in ABLATIONS}, flush=True)


if __name__ == "__main__":
    typer.run(main)
