"""One thing that a person did: opened Home, pressed a button or sent a form."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from bot.slack.upkeep.inputs import Form
from qa_core.curation.curator import Curator


@dataclass(frozen=True)
class Visit:
    """Rights are looked up afresh for each, never read from what Slack sends back."""

    services: Services
    job: Job
    curator: Curator
    is_editor: bool

    @property
    def user(self) -> str:
        return self.curator.name

    @property
    def value(self) -> Any:
        """What the button or the form was given to carry."""
        return self.job.payload["value"]

    @property
    def form(self) -> Form:
        return Form(self.job.payload["form"]["state"]["values"])

    def read(self) -> Session:
        return self.services.kb.database.read()

    def write(self) -> AbstractContextManager[Session]:
        return self.services.kb.database.write()
