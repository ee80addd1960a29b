"""One channel of a Slack workspace export. Its answered threads become drafts, and only if it is public."""

import json
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from qa_core.dialogue.small_talk import is_small_talk
from qa_core.ingest.contents import Contents, Draft, ReadOptions, SourceFile, clean, is_question
from qa_core.ingest.formats.mrkdwn import NameOf, message_text, to_markdown, to_plain
from qa_core.text import words

QUESTION_CHARACTERS = 1000
ANSWER_WORDS = 4  # fewer is "on it" or "DM me"
APPROVALS = {"white_check_mark", "heavy_check_mark", "ballot_box_with_check"}
SPOKEN = (None, "thread_broadcast", "file_share", "bot_message")  # subtypes that are not notices
Message = dict[str, Any]


def read(channels: SourceFile, users: SourceFile, *days: SourceFile, options: ReadOptions) -> Contents:
    public = [channel for channel in json.loads(channels.read()) if not channel.get("is_private")]
    folder = PurePosixPath(days[0].name).parent.name
    if (channel := next((channel for channel in public if channel["name"] == folder), None)) is None:
        return Contents()
    names = {named["id"]: named.get("real_name") or named["name"] for named in (*json.loads(users.read()), *public)}
    threads: dict[str, list[Message]] = defaultdict(list)
    for day in days:
        for message in json.loads(day.read()):
            if "thread_ts" in message and message.get("subtype") in SPOKEN:
                threads[message["thread_ts"]].append(message)
    drafts = (
        _draft(channel["id"], sorted(thread, key=lambda message: float(message["ts"])), lambda key: names.get(key, key))
        for thread in threads.values()
    )
    return Contents(drafts=list(filter(None, drafts)))


def _draft(channel: str, thread: list[Message], name_of: NameOf) -> Draft | None:
    root, *replies = thread
    question = clean(to_plain(message_text(root), name_of))
    asks = any(map(is_question, question.split())) or words(question)[:1] in (["how"], ["where"], ["anyone"])
    if root["ts"] != root["thread_ts"] or not asks or len(question) > QUESTION_CHARACTERS:
        return None
    if (reply := _answer(root, replies, name_of)) is None:
        return None
    answer = clean(to_markdown(message_text(reply), name_of))
    return Draft(f"slack-export:{channel}:{root['ts']}", question, answer, reply["user"])


def _answer(root: Message, replies: list[Message], name_of: NameOf) -> Message | None:
    """The reply that was ticked; else the one that the asker thanked; else the fullest."""
    answers: list[Message] = []
    thanked = None
    for reply in replies:
        text = to_plain(message_text(reply), name_of)
        if reply.get("user") == root.get("user"):
            thanked = answers[-1] if answers and is_small_talk(text) else thanked
        elif "user" in reply and not reply.get("bot_id") and _says_something(text):
            answers.append(reply)
    ticked = (reply for reply in answers if any(mark["name"] in APPROVALS for mark in reply.get("reactions", ())))
    return next(ticked, thanked) or max(answers, key=lambda reply: len(message_text(reply)), default=None)


def _says_something(text: str) -> bool:
    return len(words(text)) >= ANSWER_WORDS and not is_question(text) and not is_small_talk(text)
