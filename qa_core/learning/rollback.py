"""Going back to an earlier version of the models."""

from qa_core.engine import KnowledgeBase
from qa_core.errors import ThreadQAError
from qa_core.learning.lessons import current_lessons
from qa_core.runtime.models import Models, Trained
from qa_core.search.snapshot import Snapshot
from qa_core.store import model_versions

SHIPPED = 0


def use_version(kb: KnowledgeBase, number: int) -> None:
    with kb.database.read() as session:
        row = None if number == SHIPPED else model_versions.usable_version(session, number, kb.settings)
        trained, lessons = Trained(row.encoder) if row else None, current_lessons(session)
    # What was imported since has no vectors for that encoder; a server should not have to make them.
    Snapshot.load(kb.database, Models(kb.settings, trained, kb.progress), kb.progress).taught(lessons)
    with kb.database.write() as session:
        model_versions.switch_to(session, row)


def previous_version(kb: KnowledgeBase) -> int:
    with kb.database.read() as session:
        live = model_versions.live_version(session, kb.settings)
        if live is None:
            raise ThreadQAError("The models are as they ship, so there is nothing to roll back. See `threadqa models`.")
        earlier = (row for row in model_versions.versions(session) if row.id < live.id)
        return next((row.id for row in earlier if row.kept and row.parts and row.suits(kb.settings)), SHIPPED)
