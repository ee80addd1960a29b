"""The running bot: a transport that fills the queue, and workers that empty it."""

import logging
from contextlib import ExitStack
from typing import Self

from sqlalchemy.exc import SQLAlchemyError

from bot.slack.app import build_app
from bot.slack.client import require_transport
from bot.slack.delivery.claims import Claims
from bot.slack.delivery.workers import Workers
from bot.slack.services import Services
from bot.slack.settings import SlackSettings
from bot.slack.transports.intake import Intake
from bot.slack.transports.socket_mode import SocketMode
from qa_core import KnowledgeBase

log = logging.getLogger(__name__)

DRAIN_SECONDS = 20


class Bot:
    """Entering it starts taking requests, which wait in the queue until `start_answering`."""

    def __init__(self, kb: KnowledgeBase, settings: SlackSettings) -> None:
        self.services = Services(kb, settings)
        require_transport(settings)
        self._workers = Workers(self.services.queue, Claims(kb.database), self.services.outbox, settings.workers)
        self._intake = intake = Intake(build_app(self.services), self.services.queue)
        token = settings.app_token
        self._socket = SocketMode(intake, self.services.client, token.get_secret_value()) if token else None
        self.http = None
        if not self._socket or "port" in settings.model_fields_set:
            from bot.slack.transports.http import HttpServer  # slow to import

            self.http = HttpServer(settings.host, settings.port, None if self._socket else intake, self.find_fault)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.callback(self._workers.drain, DRAIN_SECONDS)
            stack.callback(self._intake.close)
            for transport in (self.http, self._socket):
                if transport:
                    stack.callback(transport.close)
                    transport.start()
            self._stop = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def start_answering(self) -> None:
        self._workers.start()
        log.info("Ready")

    def find_fault(self) -> str | None:
        if not self._workers.is_running:
            return "loading the models"
        if self._socket and not self._socket.is_connected:
            return "not connected to Slack"
        try:
            self.services.queue.depth()
        except SQLAlchemyError:
            return "the database is out of reach"
        return None
