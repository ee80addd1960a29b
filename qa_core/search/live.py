"""Following the database: the snapshot in use is replaced when any process changes what it was made from."""

import logging
import threading

from qa_core.learning.lessons import current_lessons
from qa_core.progress import Progress
from qa_core.runtime.models import Models
from qa_core.search.snapshot import Snapshot
from qa_core.settings import Settings
from qa_core.store.changes import change_counts
from qa_core.store.database import Database
from qa_core.store.model_versions import live_trained

SMALL = 8_000  # phrasings and passages that are brought up to date quickly enough for a question to wait
POLL_SECONDS = 0.2

log = logging.getLogger(__name__)


class LiveSnapshot:
    def __init__(self, database: Database, settings: Settings, progress: Progress) -> None:
        self._database, self._settings, self._progress = database, settings, progress
        self._snapshot: Snapshot | None = None
        self._counts: dict[str, int] = {}
        self._models: tuple[int, Models] | None = None
        self._refreshing = threading.RLock()
        self._watcher: threading.Thread | None = None
        self._closed = threading.Event()

    def current(self) -> Snapshot:
        if self._snapshot and self._watcher:
            return self._snapshot
        snapshot = self.refresh()
        if snapshot.size > SMALL:
            with self._refreshing:
                if not self._watcher:
                    self._watcher = threading.Thread(target=self._watch, name="index", daemon=True)
                    self._watcher.start()
        return snapshot

    def models(self) -> Models:
        """The live models, without loading any index."""
        with self._refreshing:
            count = change_counts(self._database)["models"]
            if not self._models or self._models[0] != count:
                trained = live_trained(self._database, self._settings)
                self._models = count, Models(self._settings, trained, self._progress)
                for waiting in self._models[1].untrained():
                    log.warning(waiting)
            return self._models[1]

    def refresh(self) -> Snapshot:
        if self._counts == change_counts(self._database) and self._snapshot:
            return self._snapshot
        with self._refreshing:
            # Counted before reading: a change made meanwhile is then picked up next time.
            counts = change_counts(self._database)
            changed = [area for area in counts if counts[area] != self._counts.get(area)]
            snapshot = self._snapshot
            if snapshot and not changed:
                return snapshot
            if snapshot is None or changed != ["votes"]:
                snapshot = Snapshot.load(self._database, self.models(), self._progress, snapshot, changed)
            with self._database.read() as session:
                lessons = current_lessons(session)
            self._snapshot = snapshot = snapshot.taught(lessons)
            self._counts = counts
            return snapshot

    def close(self) -> None:
        self._closed.set()
        if self._watcher:
            self._watcher.join()

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            try:
                self.refresh()
            except Exception:
                log.exception("The search indexes could not follow the database; trying again")
                self._closed.wait(2)
