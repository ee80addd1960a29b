"""Handing Slack's requests to Bolt, whichever transport brought them."""

import logging
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from slack_bolt import App, BoltRequest, BoltResponse

from bot.slack.delivery.attempts import describe
from bot.slack.delivery.queue import JobQueue

log = logging.getLogger(__name__)

_LARGEST_BATCH = 200


class Intake:
    def __init__(self, app: App, queue: JobQueue) -> None:
        self._app = app
        self._queue = queue
        self._waiting: deque[tuple[BoltRequest, Future[BoltResponse]]] = deque()
        self._events = ThreadPoolExecutor(1, "events")  # one, so that they keep their order
        # A press must open its dialog within three seconds, so it never waits behind events.
        self._interactions = ThreadPoolExecutor(8, "interactions")

    def submit(self, request: BoltRequest) -> Future[BoltResponse]:
        """The response comes once the request's jobs are stored. Any status but 200 makes Slack send it again."""
        event = request.body.get("event")
        if not event or event.get("type") == "app_home_opened":
            return self._interactions.submit(self._app.dispatch, request)
        response: Future[BoltResponse] = Future()
        response.set_running_or_notify_cancel()
        self._waiting.append((request, response))
        self._events.submit(self._handle_events)
        return response

    def close(self) -> None:
        for pool in (self._events, self._interactions):
            pool.shutdown(wait=False, cancel_futures=True)

    def _handle_events(self) -> None:
        """All that have arrived share one transaction."""
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), _LARGEST_BATCH))]
        if not batch:
            return
        try:
            with self._queue.batch():
                responses = [self._app.dispatch(request) for request, _ in batch]
        except Exception as error:
            log.error("%d events were not acknowledged: %s", len(batch), describe(error))
            responses = [BoltResponse(status=500) for _ in batch]
        for (_, waiter), response in zip(batch, responses, strict=True):
            waiter.set_result(response)
