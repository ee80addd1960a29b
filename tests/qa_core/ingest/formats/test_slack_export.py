import json

import pytest
from sqlalchemy import select

from qa_core.curation.drafts import DraftRow
from qa_core.ingest.reading import read_path
from qa_core.store.knowledge import live_entries

TICK = {"reactions": [{"name": "white_check_mark"}]}
ASKED = ("U1", "How do I get the VPN?")
FIRST, SECOND = "Install it from the portal.", "Or else you can file a ticket with the help desk."


def thread(*messages):
    return [
        {"ts": f"100.{number}", "thread_ts": "100.0", "user": user, "text": text} | dict(*extra)
        for number, (user, text, *extra) in enumerate(messages)
    ]


@pytest.fixture
def export(write, folder):
    def export(*messages):
        root, *replies = thread(*messages)
        private = thread(("U1", "What is my salary?"), ("U2", "It is rather a lot."))
        files = {
            "channels.json": [{"id": "C1", "name": "help-it"}],
            "groups.json": [{"id": "G1", "name": "managers"}],
            "users.json": [{"id": "U3", "name": "bo", "real_name": "Bo Chen"}],
            "help-it/2030-01-01.json": [root],
            "help-it/2030-01-02.json": replies,
            "managers/2030-01-01.json": private,
            "D123/2030-01-01.json": private,
        }
        for name, content in files.items():
            write(name, json.dumps(content))
        write("__uploads/F1/salaries.txt", "Ada earns a lot.")
        return folder

    return export


def test_public_threads_become_drafts_once_and_never_answers(kb, export):
    folder = export(ASKED, ("U2", "Ask <@U3>, or see *the* <https://it.example|portal>."))
    assert kb.import_paths(folder).added == 1
    assert kb.import_paths(folder, overwrite_edits=True).added == 0
    with kb.database.read() as session:
        [draft] = session.scalars(select(DraftRow))
        assert live_entries(session) == []
    assert (draft.question, draft.author) == (ASKED[1], "U2")
    assert draft.answer == "Ask @Bo Chen, or see **the** [portal](https://it.example)."


@pytest.mark.parametrize(
    ("replies", "answers"),
    [
        ([("U2", FIRST, TICK), ("U3", SECOND)], [FIRST]),
        ([("U2", FIRST), ("U1", "thanks!"), ("U3", SECOND)], [FIRST]),
        ([("U2", FIRST), ("U3", SECOND)], [SECOND]),
        ([("U2", "Which laptop do you have?"), ("U1", "I have the new Mac."), ("U2", "on it")], []),
        ([("U9", FIRST, {"bot_id": "B1"})], []),
    ],
)
def test_which_reply_is_the_answer(export, replies, answers):
    assert [draft.answer for draft in read_path(export(ASKED, *replies)).drafts] == answers


def test_a_question_that_an_app_posted_in_blocks(export):
    blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": ASKED[1]}}]
    [draft] = read_path(export(("U9", "", {"bot_id": "B1", "blocks": blocks}), ("U2", FIRST))).drafts
    assert draft.question == ASKED[1]


def test_a_private_channel_gives_nothing_even_when_named(export):
    assert read_path(export(ASKED) / "managers").is_empty
