import uuid

import pytest

from bot.cli.asking import EXAMPLE
from qa_core import KnowledgeBase, Reply, Settings
from qa_core.ranking.candidates import entry_candidate
from qa_core.store.turns import save_turn


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    """The example company. Tests ask it questions and change nothing else."""
    with KnowledgeBase(Settings(home=tmp_path_factory.mktemp("company"), database_url=None)) as knowledge:
        knowledge.import_paths(EXAMPLE / "faq.jsonl", EXAMPLE / "docs", base_url="https://handbook.example.com")
        yield knowledge


@pytest.fixture(scope="session")
def vote_on():
    """A turn in which this entry was suggested, wherever it really ranks, and a vote on it."""

    def vote_on(kb, question, entry, user, verdict="up", **where):
        stored = next(each for each in kb.live.current().faq.entries.values() if each.entry.id == entry)
        reply = Reply(uuid.uuid4().hex, "suggest", (entry_candidate(stored, 0.3),), question, question, suggestions=1)
        save_turn(kb.database, reply, None, **{"user": user, "private": False} | where)
        kb.vote(reply.answer_id, user, verdict)
        return reply.answer_id

    return vote_on
