"""The network side: the Web API, response URLs, files and Socket Mode, with faults on request."""

import asyncio
import json
import threading
import time
from collections import defaultdict
from dataclasses import dataclass

from aiohttp import ClientSession, TCPConnector, web

from tests.slack_standin.web_api import METHODS, Refused, WebApi, check_message
from tests.slack_standin.workspace import BOT, Workspace

BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-stand-in", "xapp-stand-in", "stand-in-secret"


@dataclass
class Fault:
    how: str | int
    times: float
    when: object
    retry_after: int


@dataclass
class Link:
    socket: web.WebSocketResponse
    transport: asyncio.Transport
    waiting: set  # for acknowledgements


class Server(Workspace):
    def __init__(self, tls=None):
        super().__init__()
        self.callers = set()  # the address of each connection to the Web API
        self.calls = []  # (method, arguments), refused ones too
        self.mistakes = []  # calls that were malformed, even if the bot recovered
        self.sockets = []
        self._tls = tls
        self._faults = defaultdict(list)
        self._tickets = set()
        self._acknowledgements = {}
        self._api = WebApi(self)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="stand-in", daemon=True)

    def __enter__(self):
        self._thread.start()
        self._soon(self._start()).result()
        return self

    def __exit__(self, *_):
        self._soon(self._stop()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def environment(self, transport="socket"):
        secret = (
            {"SLACK_APP_TOKEN": APP_TOKEN}
            if transport == "socket"
            else {"SLACK_SIGNING_SECRET": SIGNING_SECRET, "PORT": "0"}
        )
        return {"SLACK_API_URL": f"{self.url}/api/", "SLACK_BOT_TOKEN": BOT_TOKEN, "HOST": "127.0.0.1", **secret}

    def fail(self, method, how, times=1, when=lambda args: True, retry_after=1):
        """`how` is an error code, an HTTP status, "lost" (done, but the connection drops before the response),
        or a threading.Event (done, but the response is held back until it is set)."""
        self._faults[method].append(Fault(how, times, when, retry_after))

    def recover(self):
        self._faults.clear()

    def calls_to(self, method):
        return [args for name, args in list(self.calls) if name == method]

    def drop_sockets(self):
        async def drop():
            while self.sockets:
                self.sockets.pop().transport.abort()

        self._soon(drop()).result()

    def refresh_sockets(self):
        """As Slack does every few hours."""
        while self.sockets:
            self._soon(
                self.sockets.pop().socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
            ).result()

    def new_socket_url(self):
        self._tickets.add(ticket := self.new_id("ticket"))
        return f"{self.url.replace('http', 'ws')}/socket/{ticket}"

    def _soon(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    async def _start(self):
        app = web.Application()
        app.router.add_route("*", "/api/{method}", self._serve_api)
        app.router.add_post("/respond/{id}", self._serve_response_url)
        app.router.add_get("/files/{id}", self._serve_file)
        app.router.add_get("/socket/{ticket}", self._serve_socket)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.url = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        self._session = ClientSession(connector=TCPConnector(limit=100))

    async def _stop(self):
        await self._runner.cleanup()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._session.close()

    async def _serve_api(self, request):
        method, is_json = request.match_info["method"], request.content_type == "application/json"
        self.callers.add(request.protocol.peername)
        try:
            args = await request.json() if is_json else {**request.query, **await request.post()}
        except ConnectionResetError:
            return web.Response(status=400)
        token = request.headers.get("Authorization", "").removeprefix("Bearer ") or args.get("token")
        args.pop("token", None)
        self.calls.append((method, args))
        fault = next((fault for fault in self._faults[method] if fault.times > 0 and fault.when(args)), None)
        how = fault and fault.how
        if fault:
            fault.times -= 1
        if how == 429:
            return web.json_response(
                {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": str(fault.retry_after)}
            )
        if isinstance(how, int):
            return web.Response(status=how, text="<html>Server error</html>", content_type="text/html")
        try:
            if isinstance(how, str) and how != "lost":
                raise Refused(how)
            if token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
                raise Refused("invalid_auth" if token else "not_authed")
            if is_json and method in METHODS and not METHODS[method]["json"]:
                raise Refused("invalid_arguments", "it does not take JSON")
            result = {"ok": True, **self._api.call(method, args)}
        except Refused as refused:
            result = {"ok": False, "error": refused.args[0]}
            self.mistakes += [f"{method}: {why}" for why in refused.args[1:]]
        while isinstance(how, threading.Event) and not how.is_set():
            await asyncio.sleep(0.01)
        if how == "lost":
            request.transport.abort()
        return web.json_response(result, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    async def _serve_response_url(self, request):
        origin, body = self.response_urls.get(request.match_info["id"]), await request.json()
        if origin is None or origin["uses"] >= 5 or time.monotonic() - origin["made_at"] > 1800:
            return web.Response(status=404, text="expired_url")
        origin["uses"] += 1
        shown = {"text": body.get("text", ""), "blocks": body.get("blocks", [])}
        try:
            if not body.get("delete_original"):
                check_message(shown, 40_000)
        except Refused as refused:
            self.mistakes.append(f"response_url: {refused.args[1]}")
            return web.Response(status=400, text=refused.args[0])
        with self.changed:
            original = origin["message"]
            if original and body.get("delete_original"):
                self.channels[origin["channel"]].messages.pop(original["ts"], None)
                self.ephemerals = [message for message in self.ephemerals if message is not original]
            elif original and body.get("replace_original", True):
                original |= shown
            elif body.get("response_type") == "in_channel":
                self.add_message(origin["channel"], user=BOT, **shown)
            else:
                self.ephemerals.append(
                    shown | {"channel": origin["channel"], "ts": self.new_ts(), "visible_to": origin["user"]}
                )
            self.changed.notify_all()
        return web.Response(text="ok")

    async def _serve_file(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(
                text="<!DOCTYPE html><html><title>Sign in | Slack</title></html>", content_type="text/html"
            )
        info, data = self.files[request.match_info["id"]]
        return web.Response(body=data, content_type=info["mimetype"])

    async def _serve_socket(self, request):
        if request.match_info["ticket"] not in self._tickets or len(self.sockets) >= 10:
            return web.Response(status=401)
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        link = Link(socket, request.transport, set())
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(link)
        try:
            async for frame in socket:
                if frame.type == web.WSMsgType.TEXT:
                    answer = json.loads(frame.data)
                    waiting = self._acknowledgements.get(answer["envelope_id"])
                    if waiting and not waiting.done():
                        waiting.set_result(answer.get("payload", {}))
        finally:
            self.sockets = [other for other in self.sockets if other is not link]
            for waiting in link.waiting:
                if not waiting.done():
                    waiting.set_exception(ConnectionError())
        return socket
