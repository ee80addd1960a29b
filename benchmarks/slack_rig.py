"""What the Slack benchmarks share: a suite's knowledge, the stand-in, and many people asking at once."""

import html
import json
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from itertools import cycle, islice, zip_longest
from pathlib import Path
from ssl import SSLContext
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pydantic import SecretStr

from qa_core import KnowledgeBase, Settings
from tests.slack_standin import BOT, Slack, text_of

Json = dict[str, Any]

PEOPLE = [f"UASKER{number:03}" for number in range(100)]
CHANNELS = [f"CHELP{number}" for number in range(10)]
ADMIN = "UADMIN"


class Rig:
    def __init__(self, slack: Slack, kb: KnowledgeBase, environment: dict[str, str]) -> None:
        self.slack, self.kb, self.environment = slack, kb, environment
        self._acknowledgements: list[Future] = []
        self._random = random.Random(0)

    def learn(self, suite: Path) -> None:
        self.kb.import_paths(*(path for name in ("faq.jsonl", "docs.jsonl", "docs") if (path := suite / name).exists()))

    def ask_at_once(self, questions: Sequence[str], under: Sequence[Json] = ()) -> list[Json]:
        """Mentions, from anyone, in any channel or `under` a message each, without waiting for acknowledgements."""
        messages = []
        for question, parent in zip_longest(questions, under):
            channel, thread = (parent["channel"], parent["ts"]) if parent else (self._random.choice(CHANNELS), None)
            user, text = self._random.choice(PEOPLE), f"<@{BOT}> {as_typed(question)}"
            messages.append(self.slack.add_message(channel, user=user, text=text, thread_ts=thread))
            self._acknowledgements += self.slack.announce(messages[-1])
        return messages

    def wait_for_acknowledgements(self) -> None:
        wait(self._acknowledgements)
        self._acknowledgements.clear()

    def wait_for_replies(self, messages: Sequence[Json], patience: float = 90) -> float:
        """Gives the time of the last. It gives up when `patience` seconds pass without a new one."""
        waiting, last_reply = list(messages), time.time()
        while waiting and time.time() - last_reply < patience:
            time.sleep(0.25)
            if len(left := [message for message in waiting if not self.slack.replies(message)]) < len(waiting):
                waiting, last_reply = left, time.time()
        return max(float(reply["ts"]) for message in messages for reply in self.slack.replies(message))

    def tally(self, messages: Sequence[Json]) -> Json:
        replies = [self.slack.replies(message) for message in messages]
        counts = Counter(map(len, replies))
        return {
            "questions": len(messages),
            "lost": counts[0],
            "doubled": len(messages) - counts[0] - counts[1],
            "apologies": sum("something went wrong" in text_of(reply) for thread in replies for reply in thread),
            "malformed_calls": len(self.slack.mistakes),
        }


@contextmanager
def open_rig(database_url: str | None = None, tls: SSLContext | None = None) -> Iterator[Rig]:
    with TemporaryDirectory() as home, Slack(tls) as slack:
        database_url = database_url or f"sqlite:///{home}/threadqa.db"
        people = [*map(slack.add_user, PEOPLE), slack.add_user(ADMIN, admin=True)]
        for channel in CHANNELS:
            slack.add_channel(channel, people)
        with KnowledgeBase(Settings(home=Path(home), database_url=SecretStr(database_url))) as kb:
            yield Rig(slack, kb, {"THREADQA_HOME": home, "DATABASE_URL": database_url})


def as_typed(text: str) -> str:
    return html.escape(text, quote=False)


def queries_of(suite: Path) -> list[Json]:
    return [json.loads(line) for line in (suite / "queries.jsonl").read_text(encoding="utf-8").splitlines()]


def questions_of(suite: Path, count: int, seed: int = 0) -> list[str]:
    questions = [query["question"] for query in queries_of(suite)]
    random.Random(seed).shuffle(questions)
    return list(islice(cycle(questions), count))


def mixed_questions(faq: Path, documents: Path, count: int) -> list[str]:
    """Four for the FAQ to one for the documents."""
    questions = questions_of(faq, count - count // 5, seed=1) + questions_of(documents, count // 5, seed=1)
    random.Random(0).shuffle(questions)
    return questions


def spread(seconds: Sequence[float]) -> Json:
    p50, p95, most = np.percentile(np.array(seconds) * 1000, [50, 95, 100]).round().tolist()
    return {"count": len(seconds), "p50_ms": p50, "p95_ms": p95, "max_ms": most}
