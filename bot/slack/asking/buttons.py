"""The buttons under a reply. They carry ids and never text, and every press is checked again."""

import json
from typing import Literal, NamedTuple

from bot.slack.text.blocks import Block, button
from qa_core.reply import Reply

PREFIX = "reply_"
Action = Literal["helpful", "unhelpful", "outdated", "pick", "neither", "prompt", "person", "pass_on", "keep", "share"]


class Target(NamedTuple):
    action: Action
    answer_id: str
    rank: int | None  # the candidate that it is about
    prompt: int
    edition: str  # tells a button from before the question was edited

    @classmethod
    def parse(cls, value: str) -> "Target":
        return cls(*json.loads(value))


def edition(reply: Reply) -> str:
    return "".join(candidate.version[:6] for candidate in reply.candidates)


def reply_button(label: str, action: Action, reply: Reply, rank: int | None = None, prompt: int = 0) -> Block:
    target = Target(action, reply.answer_id, rank, prompt, edition(reply))
    return button(label, f"{PREFIX}{action}_{rank}_{prompt}", json.dumps(target))
