"""Who may change the FAQ: workspace admins and a configured list."""

import re
from typing import Annotated

from pydantic import field_validator
from pydantic_settings import NoDecode
from slack_sdk.errors import SlackApiError

from bot.slack.directory import Directory
from qa_core.settings import EnvironmentSettings

MEMBER_ID = re.compile(r"[UW][A-Z0-9]{2,}")


class EditorSettings(EnvironmentSettings):
    editors: Annotated[frozenset[str], NoDecode] = frozenset()

    @field_validator("editors", mode="before")
    @classmethod
    def _split_ids(cls, typed: str | frozenset[str]) -> list[str]:
        ids = typed.replace(",", " ").split() if isinstance(typed, str) else list(typed)
        for id in ids:
            if not MEMBER_ID.fullmatch(id):
                raise ValueError(f"{id!r} is not a member id, such as U0123ABCD")
        return ids


class Editors:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._listed = EditorSettings().editors

    def __contains__(self, user: str) -> bool:
        """Never a guest, even if listed, nor anyone whom Slack will not describe."""
        try:
            person = self._directory.person(user)
        except SlackApiError:
            return False
        return not person.is_outsider and (person.is_admin or user in self._listed)
