"""Rates and deadlines of `threadqa serve`, through the stand-in, which shares the machine and has no rate limits.

python -m benchmarks.slack_load FAQ_SUITE DOCUMENT_SUITE
"""

import json
from collections.abc import Sequence
from pathlib import Path

import typer

from benchmarks.slack_rig import ADMIN, CHANNELS, Json, Rig, mixed_questions, open_rig, questions_of, spread
from bot.slack.delivery.queue import JobQueue
from tests.slack_standin.process import BotProcess

QUEUED = 50


def burst(rig: Rig, questions: Sequence[str], at_once: int) -> Json:
    """The rate runs from the first question to the last reply, so it includes taking them in."""
    rig.slack.ack_seconds, rig.slack.missed_acks = [], 0
    messages = []
    for start in range(0, len(questions), at_once):
        messages += rig.ask_at_once(questions[start : start + at_once])
        rig.wait_for_acknowledgements()
    seconds = rig.wait_for_replies(messages) - float(messages[0]["ts"])
    rig.wait_for_acknowledgements()
    return rig.tally(messages) | {"per_second": round(len(messages) / seconds, 1)} | acknowledgements(rig)


def dialogs_under_load(rig: Rig, questions: Sequence[str], rounds: int) -> Json:
    slack, queue = rig.slack, JobQueue(rig.kb.database)
    [reply] = slack.wait_for(lambda: slack.posts(CHANNELS[0])[:1])
    slack.ack_seconds, slack.missed_acks = [], 0
    slack.triggers.clear()
    actions = (
        lambda: slack.shortcut(ADMIN, reply, "save_as_faq"),
        lambda: slack.command(ADMIN, CHANNELS[0], questions[0]),
        lambda: slack.click(ADMIN, reply, "Ask a person"),
        lambda: slack.open_home(ADMIN),
    )
    depths = []
    for act in actions * rounds:
        while (depth := queue.depth()) < QUEUED:
            rig.ask_at_once(questions[: QUEUED + 10 - depth])
            rig.wait_for_acknowledgements()
        depths.append(depth)
        act()
    opened = [trigger["spent_after"] for trigger in slack.triggers.values() if "spent_after" in trigger]
    return {"least_queued": min(depths), "modals_asked_for": rounds, "modal_opens": spread(opened)} | acknowledgements(
        rig
    )


def acknowledgements(rig: Rig) -> Json:
    return {"acknowledgements": spread(rig.slack.ack_seconds), "not_acknowledged_in_3_s": rig.slack.missed_acks}


def main(faq: Path, documents: Path, size: int = 1000, transport: str = "socket") -> None:
    results: Json = {"transport": transport}
    with open_rig() as rig:
        rig.learn(faq)
        with BotProcess(rig.slack, rig.environment, transport) as bot:
            bot.wait_until_ready()
            results["faq_only"] = burst(rig, questions_of(faq, 2 * size), at_once=100)
            if transport == "socket":
                with BotProcess(rig.slack, rig.environment) as second:
                    second.wait_until_ready()
                    results["faq_two_processes"] = burst(rig, questions_of(faq, 2 * size), at_once=100)
                    second.terminate()
            bot.terminate()
        rig.slack.request_url = None
        rig.learn(documents)
        with BotProcess(rig.slack, rig.environment, transport) as bot:
            bot.wait_until_ready()
            results["documents"] = burst(rig, questions_of(documents, size // 5), at_once=100)
            results["mixed_burst"] = burst(rig, mixed_questions(faq, documents, size), at_once=size)
            slow_questions = questions_of(documents, 2 * QUEUED, seed=2)
            results["with_50_queued"] = dialogs_under_load(rig, slow_questions, rounds=max(size // 50, 1))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    typer.run(main)
