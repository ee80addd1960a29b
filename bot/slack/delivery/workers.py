"""A bounded pool. One dispatcher talks to the queue, so that a transaction serves many jobs."""

import logging
import threading
import time
from collections import deque
from queue import SimpleQueue

from bot.slack.delivery.attempts import attempt, describe
from bot.slack.delivery.claims import Claims, Outcome
from bot.slack.delivery.jobs import LEASE_SECONDS, Job
from bot.slack.delivery.outbox import Outbox
from bot.slack.delivery.queue import JobQueue

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25  # for retries that fall due, and for other replicas' jobs
_BATCH_SECONDS = 0.1  # while claimed jobs wait for a worker, outcomes are saved up this long
_RENEW_SECONDS = LEASE_SECONDS / 6
_PURGE_SECONDS = 3600


class Workers:
    def __init__(self, queue: JobQueue, claims: Claims, outbox: Outbox, count: int) -> None:
        self._queue = queue
        self._claims = claims
        self._outbox = outbox
        self._count = count
        self._held: dict[int, Job] = {}
        self._claimed: SimpleQueue[Job | None] = SimpleQueue()
        self._outcomes: deque[Outcome] = deque()
        self._claim_until = float("inf")
        self._exchange_at = 0.0
        self._dispatcher = threading.Thread(target=self._dispatch, name="dispatcher", daemon=True)

    @property
    def is_running(self) -> bool:
        return self._dispatcher.is_alive()

    def start(self) -> None:
        for number in range(self._count):
            threading.Thread(target=self._work, name=f"worker-{number}", daemon=True).start()
        self._dispatcher.start()

    def drain(self, seconds: float) -> None:
        """Work off what is due, then stop. What does not fit in the time stays queued for the next process."""
        self._claim_until = time.monotonic() + seconds / 2
        self._queue.stirred.set()
        if self.is_running:
            self._dispatcher.join(seconds)

    def _work(self) -> None:
        while job := self._claimed.get():
            self._outcomes.append(attempt(job, self._handle, self._outbox))
            self._queue.stirred.set()

    def _handle(self, job: Job) -> None:
        self._queue.handlers[job.kind](job)

    def _dispatch(self) -> None:
        renew_at = purge_at = 0.0
        while True:
            # Acknowledgements have three seconds and answers can wait, so a burst is taken in first.
            self._queue.wait_for_lull(1)
            self._queue.stirred.clear()
            draining = self._claim_until != float("inf")
            try:
                if self._held and time.monotonic() > renew_at:
                    self._claims.renew(self._held.values())
                    renew_at = time.monotonic() + _RENEW_SECONDS
                self._exchange()
                if time.monotonic() > purge_at:
                    self._claims.purge()
                    purge_at = time.monotonic() + _PURGE_SECONDS
            except Exception as error:
                log.warning("The queue is out of reach: %s", describe(error))
                time.sleep(1)
            if draining and not self._held:
                break
            self._queue.stirred.wait(POLL_SECONDS)
        for _ in range(self._count):
            self._claimed.put(None)

    def _exchange(self) -> None:
        """Outcomes are kept until they are recorded, so a database that is down loses none."""
        outcomes = list(self._outcomes.copy())
        if len(self._held) - len(outcomes) > self._count and time.monotonic() < self._exchange_at:
            return
        room = self._room(len(outcomes))
        if not outcomes and not room:
            return
        jobs = self._claims.exchange(outcomes, room)
        self._exchange_at = time.monotonic() + _BATCH_SECONDS
        for _ in outcomes:
            del self._held[self._outcomes.popleft().job.id]
        for job in jobs:
            # After an outage, the lease of a job that is still running here may have run out.
            if self._held.setdefault(job.id, job) is job:
                self._claimed.put(job)

    def _room(self, finished: int) -> int:
        """The faster jobs finish, the more are claimed ahead. So no worker waits, nor an urgent job for long."""
        if time.monotonic() >= self._claim_until:
            return 0
        ahead = min(2 * finished, self._count)
        return max(self._count + ahead - (len(self._held) - finished), 0)
