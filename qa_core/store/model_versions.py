from qa_core.runtime.models import Trained
from qa_core.settings import Settings
from qa_core.store.database import Database


def live_trained(database: Database, settings: Settings) -> Trained | None:
    return None
