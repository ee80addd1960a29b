"""The labelled questions that the ranking and confidence weights are fitted on."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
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
}
TINY_SIZES = (1, 1, 2, 3, 3, 3, 4, 5, 8)


@dataclass(frozen=True)
class Dataset:
    family: str  # those of one family are left out of a fit together
    inputs: list[Path]
    queries: Path
    weight: float = 1.0  # of the whole set, however many questions it has
    traffic: Path | None = None  # questions to vote on; may be `queries`, which are then halved
    kept: frozenset[str] | None = None  # only these FAQ entries; questions about the rest become near misses
    phrasings: int | None = None  # of each kept entry
    most_questions: int = 1300
    variant: str = ""

    @property
    def name(self) -> str:
        return self.family + self.variant

    def entries(self) -> list[dict[str, Any]]:
        rows = json_lines(self.inputs[0]) if self.inputs[0].name == "faq.jsonl" else []
        rows = [row for row in rows if "id" in row and (self.kept is None or row["id"] in self.kept)]
        return [row | {"questions": row["questions"][: self.phrasings]} for row in rows]

    def files(self, work: Path) -> list[Path]:
        if self.kept is None:
            return self.inputs
        faq = work / f"{self.name}-thinned.jsonl"
        faq.write_text("".join(json.dumps(row) + "\n" for row in self.entries()))
        return [faq]

    def cases(self) -> list[Case]:
        cases = read_cases(self.queries)
        cases = cases[:: len(cases) // self.most_questions + 1]
        if self.kept is not None:
            openers = {case.thread or case.question: case for case in reversed(cases)}.values()
            cases = [Case(case.question, tuple(self.kept.intersection(case.sources or ()))) for case in openers]
            answerable, others = ([case for case in cases if bool(case.sources) is wanted] for wanted in (True, False))
            mixed = answerable + random.Random(self.name).sample(others, min(len(others), len(answerable) + 2))
            cases = random.Random(0).sample(mixed, len(mixed))
        return cases + list(_as_stored(self.entries()[: len(cases) // 8 + 2]))


def _as_stored(entries: list[dict[str, Any]]) -> Iterator[Case]:
    """People often ask an entry's own question, or nearly. The labelled sets never do."""
    for number, entry in enumerate(entries):
        words = entry["questions"][0].lower().rstrip("?").split()
        yield Case(
            " ".join(word for at, word in enumerate(words) if at != number % 3 or len(words) < 5 or not at),
            (entry["id"],),
        )


def json_lines(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def from_folder(folder: Path, weight: float = 1.0, traffic: str = "traffic.jsonl") -> Dataset:
    inputs = [path for name in ("faq.jsonl", "docs.jsonl", "docs") if (path := folder / name).exists()]
    votes = folder / traffic
    return Dataset(folder.name, inputs, folder / "queries.jsonl", weight, votes if votes.exists() else None)


def datasets(shared: Path) -> list[Dataset]:
    questions = OWN / "handbook-questions.jsonl"
    handbook = Dataset("handbook", [shared / "suites" / "docs-handbook" / "docs"], questions, 2.0, questions)
    helpdesk = Dataset("helpdesk", [EXAMPLE / "faq.jsonl", EXAMPLE / "docs"], OWN / "helpdesk" / "queries.jsonl", 2.0)
    agency, shop = from_folder(OWN / "agency", 2.0, "queries.jsonl"), from_folder(OWN / "shop", 1.0, "queries.jsonl")
    suites = [from_folder(shared / "suites" / name) for name in SUITES]
    suites = [_thinned(suite) if suite.inputs[0].name == "faq.jsonl" else suite for suite in suites]
    # Without its documents, many of the helpdesk's questions are on an entry's subject but not answered by it.
    faq_alone = replace(helpdesk, weight=0.7, kept=frozenset(_entry_ids(helpdesk)), variant="-faq")
    bare = [
        replace(suite, weight=0.3, phrasings=1, most_questions=350, variant="-one-phrasing")
        for suite in suites
        if suite.kept
    ]
    return [handbook, agency, *suites, *bare, helpdesk, faq_alone, shop, *_tiny(helpdesk, 1), *_tiny(agency, 2)]


def _entry_ids(dataset: Dataset) -> list[str]:
    return [row["id"] for row in dataset.entries()]


def _thinned(dataset: Dataset) -> Dataset:
    """These suites have few near misses, and a real channel has many."""
    return replace(dataset, kept=frozenset(key for at, key in enumerate(_entry_ids(dataset)) if at % 5 not in (1, 3)))


def _tiny(dataset: Dataset, rounds: int) -> Iterator[Dataset]:
    """A new team's first few entries, where having no rival says little."""
    ids = _entry_ids(dataset)
    random.Random(0).shuffle(ids)
    for number, size in enumerate(TINY_SIZES * rounds):
        kept, ids = frozenset(ids[:size]), ids[size:]
        yield replace(dataset, weight=size / 50, traffic=None, kept=kept, variant=f"-tiny-{number}")
