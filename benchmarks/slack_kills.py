"""Questions lost or answered twice when `threadqa serve` is killed again and again.

    python -m benchmarks.slack_kills FAQ_SUITE DOCUMENT_SUITE [--postgres]

One replica on SQLite, or two on PostgreSQL. The burst comes in as many waves as there are kills, so that every kill
falls on unfinished work: a random replica dies once a random number of the wave's questions have their replies.
"""

import json
import random
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.slack_rig import Json, Rig, mixed_questions, open_rig
from bot.slack.delivery.queue import JobQueue
from tests.postgres import Server, find_programs
from tests.slack_standin.process import BotProcess


def wait_for_some(rig: Rig, wave: Sequence[Json], count: int) -> None:
    rig.slack.wait_for(lambda: sum(bool(rig.slack.replies(message)) for message in wave) >= count, timeout=120)


def run(rig: Rig, questions: Sequence[str], replicas: int, kills: int) -> Json:
    chance, queue = random.Random(0), JobQueue(rig.kb.database)
    messages: list[Json] = []
    with ExitStack() as processes:

        def start() -> BotProcess:
            return processes.enter_context(BotProcess(rig.slack, rig.environment)).wait_until_ready()

        bots = [start() for _ in range(replicas)]
        for number in range(kills):
            wave = rig.ask_at_once(questions[number::kills])
            messages += wave
            wait_for_some(rig, wave, chance.randrange(len(wave) * 3 // 4))
            bots.pop(chance.randrange(replicas)).kill()
            killed_at = time.time()
            bots.append(start())
        last_reply = rig.wait_for_replies(messages)
        # A second reply could still come from a job whose first is already posted.
        rig.slack.wait_for(lambda: queue.depth() == 0, timeout=120)
    return rig.tally(messages) | {
        "replicas": replicas,
        "kills": kills,
        "look_ups_before_posting_again": len(rig.slack.calls_to("conversations.replies")),
        "last_reply_after_last_kill_s": round(last_reply - killed_at, 1),
    }


def main(faq: Path, documents: Path, postgres: bool = False, size: int = 1000, kills: int = 20) -> None:
    with ExitStack() as stack:
        url = None
        if postgres:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            url = stack.enter_context(Server(find_programs(), folder)).new_database()
        rig = stack.enter_context(open_rig(url))
        rig.learn(faq)
        rig.learn(documents)
        print(json.dumps(run(rig, mixed_questions(faq, documents, size), 2 if postgres else 1, kills), indent=2))


if __name__ == "__main__":
    typer.run(main)
