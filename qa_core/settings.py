from pathlib import Path
from typing import Any, Literal, get_args

from platformdirs import user_cache_path, user_data_path
from pydantic import AliasChoices, Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from qa_core.errors import ThreadQAError
from qa_core.methods.catalogue import DEFAULTS, alternatives

Role = Literal["encoder", "reranker", "matcher", "reader"]

DEFAULT_MODELS = {
    "english": {
        "encoder": "sentence-transformers/all-MiniLM-L6-v2",
        "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
        "matcher": "cross-encoder/ms-marco-MiniLM-L6-v2",
        "reader": "deepset/tinyroberta-squad2",
    },
    "multilingual": {"encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"},
}


class EnvironmentSettings(BaseSettings):
    """Read from `THREADQA_*` variables unless given as arguments."""

    model_config = SettingsConfigDict(env_prefix="THREADQA_", env_ignore_empty=True, frozen=True, validate_by_name=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            variable = name if name.isupper() else f"THREADQA_{name.upper()}"
            cause = problem["msg"].removeprefix("Value error, ")
            raise ThreadQAError(f"{variable} is not valid: {cause}. Correct it or unset it.") from None


class Settings(EnvironmentSettings):
    home: Path = user_data_path("threadqa")
    cache: Path = user_cache_path("threadqa")
    database_url: SecretStr | None = Field(default=None, validation_alias=AliasChoices("DATABASE_URL"))

    language: Literal["english", "multilingual"] = "english"
    encoder: str | None = None  # these three default to the language's own
    reranker: str | None = None
    reader: str | None = None
    threads: int | None = Field(default=None, ge=1)  # by default, the usable cores, at most four
    weights: Path | None = None  # another fit of the ranking and confidence weights

    precision: float = Field(default=0.83, gt=0, lt=1)

    matcher: str = DEFAULTS["matcher"]
    retriever: str = DEFAULTS["retriever"]
    late_interaction: str = DEFAULTS["late_interaction"]
    reading: str = DEFAULTS["reading"]

    @field_validator(*DEFAULTS)
    @classmethod
    def _known_method(cls, name: str, info: ValidationInfo) -> str:
        stage = str(info.field_name)
        known = [DEFAULTS[stage], *alternatives(stage)]
        if name.strip().lower() not in known:
            raise ValueError(f"{name!r} is not one of {', '.join(known)}")
        return name.strip().lower()

    def methods(self) -> dict[str, str]:
        """By stage, those chosen in place of its default."""
        return {stage: getattr(self, stage) for stage in DEFAULTS if getattr(self, stage) != DEFAULTS[stage]}

    def model_names(self) -> dict[Role, str]:
        """The hub name or folder of each model in use. The matcher starts from the re-ranker."""
        chosen = {"encoder": self.encoder, "reranker": self.reranker, "matcher": self.reranker, "reader": self.reader}
        defaults = DEFAULT_MODELS[self.language]
        return {role: name for role in get_args(Role) if (name := chosen[role] or defaults.get(role))}
