"""/healthz and, outside Socket Mode, Slack's requests, on aiohttp."""

import asyncio
import logging
import threading
from collections.abc import Callable

from aiohttp import web
from slack_bolt import BoltRequest
from slack_bolt.adapter.aiohttp import to_aiohttp_response

from bot.slack.client import LIBRARY_LOG
from bot.slack.manifest import EVENTS_PATH
from bot.slack.transports.intake import Intake
from qa_core.errors import ThreadQAError

log = logging.getLogger(__name__)

LARGEST_REQUEST = 4 * 2**20
_BACKLOG = 1024  # connections not yet accepted


class HttpServer:
    def __init__(self, host: str, port: int, intake: Intake | None, find_fault: Callable[[], str | None]) -> None:
        self._host, self._port = host, port
        self._intake = intake
        self._find_fault = find_fault
        app = web.Application(client_max_size=LARGEST_REQUEST)
        app.router.add_get("/healthz", self._report_health)
        if intake:
            app.router.add_post(EVENTS_PATH, self._receive)
        self._runner = web.AppRunner(
            app, access_log=None, logger=LIBRARY_LOG, auto_decompress=False, shutdown_timeout=1
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="http", daemon=True)

    @property
    def url(self) -> str:
        return f"http://{self._host}:{self._runner.addresses[0][1]}"

    def start(self) -> None:
        self._thread.start()
        try:
            asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        except (OSError, ValueError) as error:
            raise ThreadQAError(
                f"Cannot listen on {self._host}:{self._port}: {error}. Choose another HOST or PORT."
            ) from None
        log.info("Listening on %s", self.url)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, self._host, self._port, backlog=_BACKLOG).start()

    async def _report_health(self, _: web.Request) -> web.Response:
        fault = await asyncio.to_thread(self._find_fault)
        return web.Response(status=503 if fault else 200, text=f"{fault or 'ok'}\n")

    async def _receive(self, request: web.Request) -> web.Response:
        assert self._intake
        try:
            response = self._intake.submit(BoltRequest(body=await request.text(), headers=dict(request.headers)))
        except (ValueError, TypeError, AttributeError, LookupError):
            # Bolt parses the body before it checks the signature.
            return web.Response(status=400, text="not a request from Slack\n")
        return await to_aiohttp_response(await asyncio.wrap_future(response))
