"""The public API."""

import uuid
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from qa_core import pipeline
from qa_core.content import FaqEntry
from qa_core.dialogue.history import HISTORY_TURNS, exchanges
from qa_core.dialogue.message import checked_question
from qa_core.documents.passages import Passage
from qa_core.errors import ThreadQAError
from qa_core.faq.index import entry_passages
from qa_core.faq.lookup import prompted_reply, similar_entries
from qa_core.progress import Progress, silent
from qa_core.reply import Candidate, Reply, Verdict
from qa_core.runtime.session import in_parallel
from qa_core.search.live import LiveSnapshot
from qa_core.settings import Settings
from qa_core.store import turns
from qa_core.store.database import Database
from qa_core.store.knowledge import DocumentRow, EntryRow, has_live
from qa_core.store.privacy import erase_turn
from qa_core.store.vectors import VectorStore

if TYPE_CHECKING:
    from qa_core.ingest.summary import ImportSummary


class KnowledgeBase:
    """A team's FAQ and documents, and its conversations about them. Safe to share between threads."""

    def __init__(self, settings: Settings | None = None, *, progress: Progress = silent) -> None:
        self.settings = settings or Settings()
        self.progress = progress
        self.database = Database(self.settings)
        self.live = LiveSnapshot(self.database, self.settings, progress)

    def import_paths(self, *paths: str | PathLike[str], **options: Any) -> "ImportSummary":
        """Import files and folders. The options are those of `threadqa import`, such as `collection`."""
        from qa_core.ingest.importer import import_paths

        return import_paths(self, [Path(path) for path in paths], **options)

    def ask(
        self,
        question: str,
        *,
        thread: str | None = None,
        user: str | None = None,
        channel: str | None = None,
        private: bool = False,
        collections: Iterable[str] | None = None,
        answer_id: str | None = None,
        entry: str | None = None,
    ) -> Reply:
        """Answer, and store the turn.

        `collections` are those that may be searched; by default, all that are not restricted. With an `answer_id`
        of your own, asking again returns the stored reply, or replaces it if the question was edited. `entry` is
        the id in a follow-up prompt.
        """
        question = checked_question(question)
        turns.check_ids(thread=thread, user=user, channel=channel, answer_id=answer_id)
        earlier = turns.find_turn(self.database, answer_id) if answer_id else None
        if earlier and earlier.question == question:
            return earlier.reply
        snapshot = self.live.current()
        if not snapshot.size:
            raise ThreadQAError("The knowledge base is empty. Add to it with `threadqa import PATH`.")
        allowed = snapshot.allowed(collections)
        replies = turns.thread_replies(self.database, thread, HISTORY_TURNS, earlier) if thread else []
        history = exchanges(replies, allowed)
        if entry is None:
            reply = pipeline.answer(question, history, snapshot, allowed)
        else:
            reply = prompted_reply(question, entry, history, snapshot, allowed)
        reply = replace(reply, answer_id=answer_id or uuid.uuid4().hex)
        turns.save_turn(self.database, reply, earlier, thread=thread, user=user, channel=channel, private=private)
        return reply

    def vote(self, answer_id: str, user: str, verdict: Verdict, *, source: str | None = None, rank: int = 0) -> None:
        """Vote on the candidate with that `source`, or else at that `rank`. A person's last vote on it stands."""
        with self.database.write() as session:
            turns.save_vote(session, answer_id, user, verdict, source, rank)

    def withdraw_vote(self, answer_id: str, user: str, *, rank: int = 0, verdict: Verdict | None = None) -> None:
        """Take a vote back; if a `verdict` is given, only if it is that."""
        with self.database.write() as session:
            turns.withdraw_vote(session, answer_id, user, rank, verdict)

    def stored_reply(self, answer_id: str) -> Reply | None:
        turn = turns.find_turn(self.database, answer_id)
        return turn.reply if turn else None

    def delete_turn(self, answer_id: str) -> None:
        """Erase a question, with its reply, its votes and what they taught."""
        with self.database.write() as session:
            erase_turn(session, answer_id)

    def similar_entries(self, text: str, *, collections: Iterable[str] | None = None) -> list[Candidate]:
        """The FAQ entries nearest to a text, best first. Stores nothing."""
        snapshot = self.live.current()
        return similar_entries(text, snapshot, snapshot.allowed(collections))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        models = self.live.models()
        return np.array(in_parallel(models.encoder.question, texts, models.threads))

    def prepare(self, entries: Sequence[FaqEntry], passages: Sequence[Passage]) -> None:
        """Store their vectors ahead of writing them, so that no running server has to."""
        if entries or passages:
            models = self.live.models()
            vectors = VectorStore(self.database, models.encoder, models.threads, self.progress)
            vectors.questions([question for entry in entries for question in entry.questions])
            vectors.passages([*passages, *(passage for entry in entries for passage in entry_passages(entry))])

    def warm_up(self) -> None:
        """Load the indexes and models now, rather than in the first question."""
        with self.database.read() as session:
            entries, documents = has_live(session, EntryRow), has_live(session, DocumentRow)
        with ThreadPoolExecutor(1, "models") as beside:
            loading = beside.submit(self.live.models().load, matcher=entries, documents=documents)
            self.live.current()
        loading.result()

    def close(self) -> None:
        self.live.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
