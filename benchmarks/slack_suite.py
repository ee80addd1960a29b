"""A suite asked in Slack: a mention opens each thread, and its follow-ups name nobody.

    python -m benchmarks.slack_suite SUITE

An answer is right if its source is listed and the Slack message itself shows one of the expected phrases.
"""

import json
import time
from collections import Counter
from pathlib import Path

import typer

from benchmarks.slack_rig import CHANNELS, PEOPLE, Json, Rig, as_typed, open_rig, queries_of, spread
from bot.slack.asking.messages import message_id
from bot.slack.delivery.queue import JobQueue
from qa_core.text import words
from tests.slack_standin import text_of
from tests.slack_standin.process import BotProcess


def shows(message: Json, phrases: list[str]) -> bool:
    shown = " ".join(words(text_of(message)))
    return not phrases or any(" ".join(words(phrase)) in shown for phrase in phrases)


def ask_all(rig: Rig, queries: list[Json]) -> Json:
    slack, queue = rig.slack, JobQueue(rig.kb.database)
    slack.settle = lambda: slack.wait_for(lambda: queue.depth() == 0)
    threads: dict[object, str] = {}
    counts = Counter(dict.fromkeys(("questions", "no_reply", "doubled"), 0))
    seconds = []
    for number, query in enumerate(queries):
        thread, started = query.get("thread", number), time.time()
        speak = slack.say if thread in threads else slack.mention
        message = speak(PEOPLE[0], CHANNELS[0], as_typed(query["question"]), threads.get(thread))
        threads.setdefault(thread, message["ts"])
        posts = [post for post in slack.replies(message) if post["ts"] > message["ts"]]
        counts.update(
            questions=1,
            no_reply=int(not posts),
            doubled=int(len(posts) > 1),
            answerable=int(bool(query.get("sources"))),
        )
        if posts and (reply := rig.kb.stored_reply(message_id(CHANNELS[0], message["ts"]))):
            seconds.append(float(posts[0]["ts"]) - started)
            counts[f"kind_{reply.kind}"] += 1
            if reply.kind == "answer" and reply.candidates[0].source in query.get("sources", ()):
                counts["right_answers"] += shows(posts[0], query.get("answers", []))
    return {**counts, "malformed_calls": len(slack.mistakes), "question_to_reply": spread(seconds)}


def main(suite: Path, limit: int | None = None, transport: str = "socket") -> None:
    with open_rig() as rig:
        rig.learn(suite)
        with BotProcess(rig.slack, rig.environment, transport) as bot:
            bot.wait_until_ready()
            print(json.dumps(ask_all(rig, queries_of(suite)[:limit]), indent=2))


if __name__ == "__main__":
    typer.run(main)
