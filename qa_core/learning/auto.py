"""Retraining from a running server, once enough new votes have come."""

import logging
import subprocess
import sys

from pydantic import Field
from sqlalchemy import func, select

from qa_core.engine import KnowledgeBase
from qa_core.errors import ThreadQAError
from qa_core.settings import EnvironmentSettings
from qa_core.store.conversations import VoteRow
from qa_core.store.model_versions import base_identity, versions

GROWTH = 0.2  # a long history needs this share of new votes too, as a few more would change nothing

log = logging.getLogger(__name__)


class RetrainSettings(EnvironmentSettings):
    auto_train: bool = True
    train_after_votes: int = Field(default=200, ge=1)


def is_due(kb: KnowledgeBase, settings: RetrainSettings) -> bool:
    base = base_identity(kb.settings)
    with kb.database.read() as session:
        trainings = [row for row in versions(session) if row.base == base]
        # Models that were erased with a person's data are made again without it.
        newest = next((row for row in trainings if row.parts), None)
        trainings = [row for row in trainings if not newest or newest.kept or row.id > newest.id]
        votes = select(func.count()).where(VoteRow.verdict != "outdated", VoteRow.question != "")
        total = session.execute(votes).scalar_one()
        since = [VoteRow.created_at > trainings[0].created_at] if trainings else []
        new = session.execute(votes.where(*since)).scalar_one()
    return settings.auto_train and new >= max(settings.train_after_votes, GROWTH * (total - new))


def retrain_if_due(kb: KnowledgeBase) -> bool:
    """Waits for the training, which runs in a process of its own so that this one never holds torch."""
    if not is_due(kb, RetrainSettings()):
        return False
    log.info("Training on the new votes")
    url = kb.settings.database_url
    settings = kb.settings.model_copy(update={"database_url": None}).model_dump_json()
    command = [sys.executable, "-P", "-m", "qa_core.learning.background"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdin and child.stdout
        # The pipe stays open: the child ends when it closes, and so never outlives the server.
        print(settings, url.get_secret_value() if url else "", sep="\n", file=child.stdin, flush=True)
        said = child.stdout.read().strip()
        if child.wait():
            raise ThreadQAError(f"Training ended with status {child.returncode}. {said} Try `threadqa train`.")
    log.info("%s", said)
    return True
