import re
from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from qa_core.settings import EnvironmentSettings

EmojiNames = Annotated[frozenset[str], NoDecode]


class SlackSettings(EnvironmentSettings):
    bot_token: SecretStr | None = Field(default=None, validation_alias="SLACK_BOT_TOKEN")
    app_token: SecretStr | None = Field(default=None, validation_alias="SLACK_APP_TOKEN")
    signing_secret: SecretStr | None = Field(default=None, validation_alias="SLACK_SIGNING_SECRET")
    api_url: str = Field(default="https://slack.com/api/", pattern=r"^https?://\S+$", validation_alias="SLACK_API_URL")
    host: str = Field(default="127.0.0.1", validation_alias="HOST")
    port: int = Field(default=3000, ge=0, le=65535, validation_alias="PORT")

    command: str = Field(default="/ask", pattern=r"^/[a-z0-9_-]{1,31}$")
    up_reactions: EmojiNames = frozenset({"+1", "thumbsup"})
    down_reactions: EmojiNames = frozenset({"-1", "thumbsdown"})
    workers: int = Field(default=8, ge=1, le=64)

    @field_validator("up_reactions", "down_reactions", mode="before")
    @classmethod
    def _split_names(cls, names: object) -> object:
        return names.replace(":", " ").replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("bot_token", "app_token", "signing_secret", mode="before")
    @classmethod
    def _trim(cls, secret: object) -> object:
        if isinstance(secret, str) and not re.fullmatch(r"[!-~]+", secret := secret.strip()):
            raise ValueError("it holds a space or a character that Slack does not use")
        return secret
