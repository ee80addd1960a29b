from collections.abc import Sequence
from dataclasses import dataclass

from qa_core.learning.pool import Pool
from qa_core.learning.recipe import Recipe
from qa_core.methods.reading_data import ReadingExample
from qa_core.progress import Progress, silent
from qa_core.settings import Role


@dataclass(frozen=True)
class Material:
    """What a method is trained on: matchers and re-rankers on the team's questions, readers on marked spans."""

    pool: Pool
    reading: Sequence[ReadingExample]
    recipe: Recipe
    progress: Progress = silent

    @property
    def models(self) -> dict[Role, str]:
        return self.pool.snapshot.models.settings.model_names()
