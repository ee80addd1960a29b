"""Socket Mode.

The SDK's own client reads frames recursively, which a burst overflows, and hands events to a pool, which reorders them.
"""

import json
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from slack_bolt import BoltRequest, BoltResponse
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from bot.slack.client import LIBRARY_LOG, SlackClient, socket_url
from bot.slack.delivery.attempts import describe
from bot.slack.delivery.jobs import RetryLater, Unavailable
from bot.slack.transports.intake import Intake

log = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 15


class SocketMode:
    def __init__(self, intake: Intake, client: SlackClient, app_token: str) -> None:
        self._intake = intake
        self._client = client
        self._app_token = app_token
        self._connection: ClientConnection | None = None
        self._closing = threading.Event()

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
        if connection := self._connection:
            connection.close()

    def _new_url(self) -> str:
        return socket_url(self._client, self._app_token)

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
                        elif "envelope_id" in envelope:
                            self._accept(connection, envelope)
            except Exception as error:
                if not self._closing.is_set():
                    log.warning("Lost the connection to Slack: %s", describe(error))
            self._connection = None

    def _accept(self, connection: ClientConnection, envelope: dict[str, Any]) -> None:
        response = self._intake.submit(BoltRequest(mode="socket_mode", body=envelope["payload"]))
        response.add_done_callback(partial(_acknowledge, connection, envelope["envelope_id"]))


def _acknowledge(connection: ClientConnection, envelope_id: str, handled: Future[BoltResponse]) -> None:
    if handled.cancelled() or (response := handled.result()).status != 200:
        return
    acknowledgement: dict[str, Any] = {"envelope_id": envelope_id}
    if response.body:
        acknowledgement["payload"] = json.loads(response.body) if response.body[0] == "{" else {"text": response.body}
    with suppress(ConnectionClosed):
        connection.send(json.dumps(acknowledgement))
