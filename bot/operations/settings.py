from typing import Literal

from pydantic import Field, field_validator

from qa_core.settings import EnvironmentSettings

MINUTES_A_YEAR = 365 * 24 * 60


class OperationSettings(EnvironmentSettings):
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "text"] | None = None  # by default, text on a terminal and JSON elsewhere
    log_text: bool = False  # show errors' own words and libraries' payloads, which may quote questions

    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(default=None, ge=0, le=65535)

    retention_days: int = Field(default=90, ge=1, le=36_500)
    reimport_minutes: float | None = Field(default=None, gt=0, le=MINUTES_A_YEAR)

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _lower(cls, name: object) -> object:
        return name.lower() if isinstance(name, str) else name
