"""How long an asker waits when Slack is far away: the stand-in speaks TLS, behind a relay that delays every byte.

python -m benchmarks.slack_distance FAQ_SUITE
"""

import asyncio
import json
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import typer

from benchmarks.slack_rig import Rig, open_rig, questions_of, spread
from bot.slack.client import CONNECTION_SECONDS
from tests.slack_standin.process import BotProcess
from tests.slack_standin.tls import serving_context


def relayed(url: str, round_trip: float) -> str:
    """Another address for the same server, until this process ends."""
    loop = asyncio.new_event_loop()

    async def forward(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError):
            while data := await source.read(2**16):
                loop.call_later(round_trip / 2, sink.write, data)
        loop.call_later(round_trip, sink.close)

    async def connect(from_bot: asyncio.StreamReader, to_bot: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)  # TCP's own handshake
        from_slack, to_slack = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        await asyncio.gather(forward(from_bot, to_slack), forward(from_slack, to_bot))

    server = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1"))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"


def seconds_to_reply(rig: Rig, question: str, after: float) -> float:
    time.sleep(after)
    [message] = rig.ask_at_once([question])
    return rig.wait_for_replies([message]) - float(message["ts"])


def main(faq: Path, round_trip_ms: int = 40) -> None:
    first, *questions = questions_of(faq, 26)
    with TemporaryDirectory() as folder, open_rig(tls=serving_context(authority := f"{folder}/authority.pem")) as rig:
        rig.learn(faq)
        rig.slack.url = relayed(rig.slack.url, round_trip_ms / 1000)
        with BotProcess(rig.slack, rig.environment | {"SSL_CERT_FILE": authority}) as bot:
            bot.wait_until_ready()
            seconds_to_reply(rig, first, after=0)
            busy = [seconds_to_reply(rig, question, after=0) for question in questions[:20]]
            quiet = [seconds_to_reply(rig, question, after=CONNECTION_SECONDS + 1) for question in questions[20:]]
    print(json.dumps({"one_after_another": spread(busy), "after_a_pause": spread(quiet)}, indent=2))


if __name__ == "__main__":
    typer.run(main)
