"""Socket Mode.

The SDK's own client reads frames recursively, which a burst overflows, and hands events to a pool, which reorders them.
"""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from slack_bolt import App, BoltRequest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from bot.slack.client import LIBRARY_LOG, socket_url
from bot.slack.delivery.attempts import describe
from bot.slack.delivery.jobs import RetryLater, Unavailable
from bot.slack.services import Services

log = logging.getLogger(__name__)
Envelope = dict[str, Any]

_LARGEST_BATCH = 200
_LONGEST_PAUSE_SECONDS = 15


class SocketMode:
    def __init__(self, app: App, services: Services, app_token: str) -> None:
        self._app = app
        self._services = services
        self._app_token = app_token
        self._connection: ClientConnection | None = None
        self._closing = threading.Event()
        self._events = ThreadPoolExecutor(1, "events")
        self._waiting: list[tuple[ClientConnection, Envelope]] = []
        # A press must open its dialog within three seconds, so it never waits behind events.
        self._interactions = ThreadPoolExecutor(8, "interactions")

    @property
    def is_connected(self) -> bool:
        return self._connection is not None

    def start(self) -> None:
        try:
            url = self._new_url()
        except (Unavailable, RetryLater):
            url = None
        threading.Thread(target=self._stay_connected, args=(url,), name="socket", daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        for pool in (self._events, self._interactions):
            pool.shutdown(wait=False, cancel_futures=True)
        if connection := self._connection:
            connection.close()

    def _new_url(self) -> str:
        return socket_url(self._services.client, self._app_token)

    def _stay_connected(self, url: str | None) -> None:
        pause = 0.0
        while not self._closing.wait(pause):
            pause = min(2 * pause or 0.5, _LONGEST_PAUSE_SECONDS)
            try:
                address, url = url or self._new_url(), None
                with connect(
                    address, ping_interval=10, ping_timeout=10, close_timeout=1, max_size=None, logger=LIBRARY_LOG
                ) as connection:
                    for envelope in map(json.loads, connection):
                        if envelope.get("type") == "disconnect" or self._closing.is_set():
                            break
                        if envelope.get("type") == "hello":
                            self._connection, pause = connection, 0
                            log.info("Connected to Slack")
                        else:
                            self._accept(connection, envelope)
            except Exception as error:
                if not self._closing.is_set():
                    log.warning("Lost the connection to Slack: %s", describe(error))
            self._connection = None

    def _accept(self, connection: ClientConnection, envelope: Envelope) -> None:
        if envelope.get("type") == "events_api" and envelope["payload"]["event"].get("type") != "app_home_opened":
            self._waiting.append((connection, envelope))
            self._events.submit(self._handle_events)
        elif "envelope_id" in envelope:
            self._interactions.submit(lambda: _send(connection, self._dispatch(envelope)))

    def _handle_events(self) -> None:
        """All that have arrived share one transaction, and are acknowledged after it."""
        batch = self._waiting[:_LARGEST_BATCH]
        del self._waiting[: len(batch)]
        try:
            with self._services.queue.batch():
                answers = [(connection, self._dispatch(envelope)) for connection, envelope in batch]
        except Exception as error:
            log.error("%d events were not acknowledged: %s", len(batch), describe(error))
            return
        for connection, acknowledgement in answers:
            _send(connection, acknowledgement)

    def _dispatch(self, envelope: Envelope) -> Envelope | None:
        response = self._app.dispatch(BoltRequest(mode="socket_mode", body=envelope["payload"]))
        if response.status != 200:
            return None
        acknowledgement = {"envelope_id": envelope["envelope_id"]}
        if response.body:
            acknowledgement["payload"] = (
                json.loads(response.body) if response.body[0] == "{" else {"text": response.body}
            )
        return acknowledgement


def _send(connection: ClientConnection, acknowledgement: Envelope | None) -> None:
    if acknowledgement:
        with suppress(ConnectionClosed):
            connection.send(json.dumps(acknowledgement))
