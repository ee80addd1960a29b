"""Turns, which make up threads, and the votes on them."""

from dataclasses import fields, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from qa_core.content import Link, Prompt
from qa_core.reply import Candidate, Kind, Reply, Verdict
from qa_core.store.base import Base, now


class TurnRow(Base):
    __tablename__ = "turns"
    __table_args__ = (Index(None, "thread", "created_at"),)

    id: Mapped[str] = mapped_column(primary_key=True)  # the reply's `answer_id`
    thread: Mapped[str | None]
    user: Mapped[str | None]
    channel: Mapped[str | None]
    private: Mapped[bool]  # its text may be shown to nobody but its author
    question: Mapped[str]  # empty, like `resolved`, once expired
    resolved: Mapped[str]
    kind: Mapped[Kind] = mapped_column(Text)
    candidates: Mapped[list[Any]]
    details: Mapped[dict[str, Any]]  # the reply's other fields
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)

    @property
    def reply(self) -> Reply:
        candidates = tuple(map(_candidate, self.candidates))
        return Reply(self.id, self.kind, candidates, self.question, self.resolved, **self.details)


class VoteRow(Base):
    """An "up" is also a learned phrasing, so it keeps the question after its turn's text has expired."""

    __tablename__ = "votes"
    __table_args__ = (UniqueConstraint("turn_id", "user", "rank"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    turn_id: Mapped[str] = mapped_column(ForeignKey("turns.id", ondelete="CASCADE"))
    user: Mapped[str]
    rank: Mapped[int]  # which of the turn's candidates, from 0
    verdict: Mapped[Verdict] = mapped_column(Text)
    question: Mapped[str]  # as resolved
    entry_id: Mapped[int | None] = mapped_column(ForeignKey("entries.id", ondelete="CASCADE"), index=True)
    passage_id: Mapped[int | None] = mapped_column(ForeignKey("passages.id", ondelete="SET NULL"), index=True)
    version: Mapped[str]  # `Candidate.version`
    created_at: Mapped[datetime] = mapped_column(default=now)


def turn_values(reply: Reply) -> dict[str, Any]:
    """The columns that `TurnRow.reply` reads back."""
    return {
        "id": reply.answer_id,
        "question": reply.question,
        "resolved": reply.resolved,
        "kind": reply.kind,
        "candidates": [
            {field.name: value for field in fields(shown) if (value := getattr(shown, field.name)) != field.default}
            for shown in reply.candidates
        ],
        "details": {"follow_up": reply.follow_up, "conflict": reply.conflict, "suggestions": reply.suggestions},
    }


def _candidate(stored: dict[str, Any]) -> Candidate:
    links = tuple(Link(*link) for link in stored.get("links", ()))
    prompts = tuple(Prompt(*prompt) for prompt in stored.get("prompts", ()))
    return replace(Candidate(**stored), links=links, prompts=prompts)
