"""Finding entries outside a question's usual way."""

from collections.abc import Sequence

from qa_core.dialogue.history import Exchange
from qa_core.dialogue.readings import make_query
from qa_core.errors import ThreadQAError
from qa_core.ranking.candidates import candidate, entry_candidate
from qa_core.ranking.retrieval import Scope, retrieve
from qa_core.ranking.trace import Trace
from qa_core.reply import Candidate, Reply
from qa_core.search.snapshot import Snapshot
from qa_core.text import WORD

SIMILAR = 10


def similar_entries(text: str, snapshot: Snapshot, collections: frozenset[str]) -> list[Candidate]:
    if not WORD.search(text):
        return []
    scope = Scope(snapshot, collections, documents=False)
    hits = retrieve(make_query(text, snapshot), scope, Trace(snapshot)).hits
    return [candidate(hit, text, snapshot) for hit in hits[:SIMILAR]]


def prompted_reply(
    label: str, key: str, history: Sequence[Exchange], snapshot: Snapshot, collections: frozenset[str]
) -> Reply:
    stored = snapshot.faq.prompted(key, history[-1].target if history else None, collections)
    if stored is None:
        raise ThreadQAError("That follow-up is no longer in the FAQ. Ask your question in words.")
    return Reply("", "answer", (entry_candidate(stored, 1.0),), label, stored.entry.questions[0], suggestions=1)
