"""The published methods that can stand in for a stage. Nothing of one is imported until it is chosen.

A method that learns lives in a package with `training.train`, which makes its bytes, and `serving.load`, which runs
them without torch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from qa_core.errors import ThreadQAError

# Each stage is also the name of its setting.
DEFAULTS: dict[str, str] = {
    "matcher": "keyword-bert",
    "retriever": "bm25",
    "late_interaction": "none",
    "reading": "span",
}


@dataclass(frozen=True)
class Method:
    stage: str
    model: str  # its class, below this package
    variant: str | None = None

    @property
    def learns(self) -> bool:
        return self.stage != "retriever"

    def build(self, *arguments: Any) -> Any:
        return resolve_name(f"{__package__}.{self.model}")(*arguments, *filter(None, [self.variant]))

    def train(self, material: Any) -> bytes | None:
        """None if there is too little to learn from."""
        return self._sibling("training").train(self, material)

    def load(self, *arguments: Any) -> Any:
        return self._sibling("serving").load(*arguments)

    def _sibling(self, module: str) -> Any:
        return import_module(f"{__package__}.{self.model.partition('.')[0]}.{module}")


METHODS = {
    "re2": Method("matcher", "matchers.re2:Re2"),
    "hcan-deep": Method("matcher", "matchers.hcan:Hcan", "deep"),
    "hcan-wide": Method("matcher", "matchers.hcan:Hcan", "wide"),
    "hcan-contextual": Method("matcher", "matchers.hcan:Hcan", "contextual"),
    "har": Method("matcher", "matchers.har:Har"),
    "mix": Method("matcher", "matchers.mix:Mix"),
    "mcan-sum": Method("matcher", "matchers.mcan:Mcan", "sum"),
    "mcan-dense": Method("matcher", "matchers.mcan:Mcan", "dense"),
    "mcan-fm": Method("matcher", "matchers.mcan:Mcan", "fm"),
    "anmm-1": Method("matcher", "matchers.anmm:Anmm1"),
    "anmm-2": Method("matcher", "matchers.anmm:Anmm2"),
    "drqa-tfidf": Method("retriever", "drqa.retriever:HashedTfIdf"),
    "colbert": Method("late_interaction", "late.colbert:MaxSim"),
    "coil": Method("late_interaction", "late.coil:Coil"),
    "drqa-reader": Method("reading", "drqa.reader:DocumentReader"),
    "rcm-gated": Method("reading", "rcm.heads:ChunkHeads", "gated"),
    "rcm-lstm": Method("reading", "rcm.heads:ChunkHeads", "lstm"),
}


def alternatives(stage: str) -> list[str]:
    return [name for name, method in METHODS.items() if method.stage == stage]


def method_names(typed: Sequence[str]) -> list[str]:
    """A stage's name stands for all its methods. Each stage brings its default, to measure them by."""
    names = [DEFAULTS["retriever"]]
    for word in (word.strip(", ").lower() for word in typed):
        found = alternatives(word.replace("-", "_")) or [word]
        if (stage := stage_of(found[0])) is None:
            stages = "\n".join(f"  {each}: {', '.join(alternatives(each))}" for each in DEFAULTS)
            raise ThreadQAError(f"There is no method {word!r}. Name some of these, or a whole stage:\n{stages}")
        names += [DEFAULTS[stage], *found]
    return [name for name in dict.fromkeys(names) if name != DEFAULTS["late_interaction"]]


def stage_of(name: str) -> str | None:
    return next((stage for stage in DEFAULTS if name in (DEFAULTS[stage], *alternatives(stage))), None)
