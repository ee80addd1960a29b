"""The labelled questions that the ranking and confidence weights are fitted on."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qa_core.cases import read_cases
from qa_core.evaluation import Case

ROOT = Path(__file__).parents[1]
OWN = ROOT / "fitting" / "data"
EXAMPLE = ROOT / "bot" / "example"

# Suites whose licences allow it. The figure reported for each comes from a fit that left it out.
SUITES = {
    "faq-banking": "BANKING77, Casanueva et al. 2020, CC BY 4.0",
    "faq-clinc": "CLINC150, Larson et al. 2019, CC BY 3.0",
    "docs-squad": "SQuAD 1.1, Rajpurkar et al. 2016, CC BY-SA 4.0",
    "docs-covid": "COVID-QA, Möller et al. 2020, Apache-2.0",
    "chat-quac": "QuAC, Choi et al. 2018, CC BY-SA 4.0",
    "chat-mtrag": "MTRAG-UN, Rosenthal et al. 2026, Apache-2.0",
}
MOST_QUESTIONS = 1300


@dataclass(frozen=True)
class Dataset:
    name: str
    inputs: list[Path]
    queries: Path
    weight: float = 1.0  # of the whole set, however many questions it has
    traffic: Path | None = None  # questions to vote on; may be `queries`, which are then halved

    def cases(self) -> list[Case]:
        cases = read_cases(self.queries)
        return cases[:: len(cases) // MOST_QUESTIONS + 1]


def json_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def from_folder(folder: Path, weight: float = 1.0, traffic: str = "traffic.jsonl") -> Dataset:
    inputs = [path for name in ("faq.jsonl", "docs.jsonl", "docs") if (path := folder / name).exists()]
    votes = folder / traffic
    return Dataset(folder.name, inputs, folder / "queries.jsonl", weight, votes if votes.exists() else None)


def datasets(shared: Path) -> list[Dataset]:
    """Those in fitting/data are model-written and model-labelled; the handbook is the TTS Handbook (CC0)."""
    handbook = OWN / "handbook-questions.jsonl"
    return [
        Dataset("handbook", [shared / "suites" / "docs-handbook" / "docs"], handbook, 2.0, handbook),
        Dataset("helpdesk", [EXAMPLE / "faq.jsonl", EXAMPLE / "docs"], OWN / "helpdesk" / "queries.jsonl"),
        from_folder(OWN / "agency", 2.0, "queries.jsonl"),
        from_folder(OWN / "shop", 1.0, "queries.jsonl"),
        *(from_folder(shared / "suites" / name) for name in SUITES),
    ]
