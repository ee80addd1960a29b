"""/healthz and, outside Socket Mode, Slack's requests, on waitress."""

import logging
import threading
from collections.abc import Callable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from slack_bolt import App
from slack_bolt.adapter.wsgi import SlackRequestHandler
from waitress import create_server, wasyncore

from bot.slack.manifest import EVENTS_PATH
from qa_core.errors import ThreadQAError

log = logging.getLogger(__name__)

LARGEST_REQUEST = 4 * 2**20
_THREADS = 16


class HttpServer:
    def __init__(self, host: str, port: int, app: App | None, find_fault: Callable[[], str | None]) -> None:
        self._slack = app and SlackRequestHandler(app, EVENTS_PATH)
        self._find_fault = find_fault
        self._sockets: dict[int, Any] = {}
        self._closing = False
        # It warns whenever a request has to wait for a thread.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            self._server = create_server(
                self._route,
                self._sockets,
                host=host,
                port=port,
                threads=_THREADS,
                connection_limit=500,
                max_request_body_size=LARGEST_REQUEST,
            )
        except (OSError, ValueError) as error:
            raise ThreadQAError(f"Cannot listen on {host}:{port}: {error}. Choose another HOST or PORT.") from None
        listening = next(socket for socket in self._sockets.values() if hasattr(socket, "effective_port"))
        self._wake = listening.pull_trigger
        self.url = f"http://{host}:{listening.effective_port}"
        self._thread = threading.Thread(target=self._serve, name="http", daemon=True)

    def start(self) -> None:
        self._thread.start()
        log.info("Listening on %s", self.url)

    def close(self) -> None:
        self._server.task_dispatcher.shutdown(timeout=2)
        self._closing = True
        if self._thread.is_alive():
            self._wake()
            self._thread.join()
        wasyncore.close_all(self._sockets)

    def _serve(self) -> None:
        while not self._closing:
            wasyncore.loop(timeout=1, use_poll=True, map=self._sockets, count=1)

    def _route(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] == "/healthz":
            fault = self._find_fault()
            status, words = ("503 Service Unavailable", fault) if fault else ("200 OK", "ok")
        elif self._slack and environ["PATH_INFO"] == EVENTS_PATH:
            try:
                return self._slack(environ, start_response)
            except (ValueError, TypeError, AttributeError):
                # Bolt parses the body before it checks the signature.
                status, words = "400 Bad Request", "not a request from Slack"
        else:
            status, words = "404 Not Found", "not found"
        start_response(status, [("Content-Type", "text/plain")])
        return [f"{words}\n".encode()]
