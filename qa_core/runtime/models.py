"""The models and weights that answer together."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_core.documents.reader import Reader, SpanReader
from qa_core.documents.reranker import Reranker
from qa_core.faq.matcher import Matcher
from qa_core.methods.catalogue import METHODS
from qa_core.progress import Progress, silent
from qa_core.ranking.decision import answer_line
from qa_core.ranking.weights import Weights, load_weights
from qa_core.runtime.cache import exported_models
from qa_core.runtime.encoder import Encoder
from qa_core.runtime.session import usable_threads
from qa_core.settings import Role, Settings

if TYPE_CHECKING:
    from qa_core.methods.late.serving import LateReranker


@dataclass(frozen=True)
class Trained:
    """What a training changed. A part that is None stays as it ships."""

    encoder: bytes | None = None
    matcher: bytes | None = None
    weights: Weights | None = None
    late_interaction: bytes | None = None
    reading: bytes | None = None
    methods: dict[str, str] = field(default_factory=dict)  # that it was made with, in place of the defaults

    def using(self, method: str, made: bytes) -> "Trained":
        part: dict[str, Any] = {METHODS[method].stage: made}
        return replace(self, methods=self.methods | {METHODS[method].stage: method}, **part)


class Models:
    """Each loads when first used. A stage with no model for the language is None, and stands aside."""

    def __init__(self, settings: Settings, trained: Trained | None = None, progress: Progress = silent) -> None:
        self.settings = settings
        self.trained = trained or Trained()
        self.threads = settings.threads or usable_threads()
        self.weights = self.trained.weights or load_weights(settings.weights)
        self.line = answer_line(self.weights, settings.precision)
        self._folders = exported_models(settings.model_names(), settings.cache, progress)

    @cached_property
    def encoder(self) -> Encoder:
        folder, trained = self._folders["encoder"], self.trained.encoder
        return Encoder(folder, trained) if trained else _pretrained(Encoder, folder)

    @cached_property
    def matcher(self) -> Matcher | None:
        if "matcher" in self.trained.methods:
            return self._alternative("matcher")
        if self.trained.matcher:
            return Matcher(self._folders["matcher"], self.threads, self.trained.matcher)
        return self._optional(Matcher, "matcher")

    @cached_property
    def reranker(self) -> Reranker | None:
        return self._optional(Reranker, "reranker")

    @cached_property
    def reader(self) -> Reader | None:
        return self._alternative("reading") or self._optional(SpanReader, "reader")

    @cached_property
    def late_interaction(self) -> "LateReranker | None":
        return self._alternative("late_interaction")

    def load(self, *, matcher: bool, documents: bool) -> None:
        for name in ["reranker", "reader"] * documents + ["matcher"] * matcher + ["late_interaction", "encoder"]:
            getattr(self, name)

    def untrained(self) -> list[str]:
        """A sentence on each chosen method that cannot answer yet."""
        return [
            f"{name} is chosen, but the default answers until a version with it is live. See `threadqa train`."
            for stage, name in self.settings.methods().items()
            if METHODS[name].learns and stage not in self.trained.methods
        ]

    def _alternative(self, stage: str) -> Any:
        name = self.trained.methods.get(stage)
        return METHODS[name].load(self._folders, self.threads, getattr(self.trained, stage)) if name else None

    def _optional(self, kind: type, role: Role) -> Any:
        return _pretrained(kind, self._folders[role], self.threads) if role in self._folders else None


@lru_cache(maxsize=8)
def _pretrained(kind: type, folder: Path, *arguments: int) -> Any:
    """One copy a process, however many knowledge bases and trained versions use it."""
    return kind(folder, *arguments)
