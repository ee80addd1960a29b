"""How the bot is doing, and which answers need an editor."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from qa_core.content import digest
from qa_core.documents.passages import Passage
from qa_core.learning.visibility import View
from qa_core.reply import Verdict
from qa_core.store.conversations import TurnRow, VoteRow
from qa_core.store.knowledge import DocumentRow, EntryRow, PassageRow


@dataclass(frozen=True)
class Figures:
    answered: int = 0
    suggested: int = 0
    missed: int = 0
    helpful: int = 0  # replies in which somebody liked an answer or picked a suggestion
    unhelpful: int = 0  # replies that had votes, and none of them for

    @property
    def asked(self) -> int:
        return self.answered + self.suggested + self.missed

    @property
    def helpfulness(self) -> float | None:
        return self.helpful / (self.helpful + self.unhelpful) if self.helpful + self.unhelpful else None

    @classmethod
    def total(cls, parts: Iterable["Figures"]) -> "Figures":
        return cls(*map(sum, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class VotedAnswer:
    """The votes on an answer as it reads now."""

    entry_id: int | None  # none for a passage
    source: str
    title: str
    text: str
    link: str | None
    collection: str
    up: int
    down: int
    outdated: int
    last_voted: datetime


def daily_figures(session: Session, view: View) -> dict[date, Figures]:
    """By UTC day, oldest first. Days with no question are left out."""
    votes = select(VoteRow.id).where(VoteRow.turn_id == TurnRow.id)
    turns = select(
        func.date(TurnRow.created_at).label("day"),
        TurnRow.kind,
        votes.exists().label("voted"),
        votes.where(VoteRow.verdict == "up").exists().label("liked"),
    ).where(view.counted(session))
    columns = list(turns.subquery().c)
    days: dict[date, Counter[str]] = defaultdict(Counter)
    for row in session.execute(select(*columns, func.count().label("turns")).group_by(*columns)):
        counts = days[date.fromisoformat(str(row.day))]
        counts[{"answer": "answered", "suggest": "suggested", "none": "missed"}[row.kind]] += row.turns
        counts["helpful" if row.liked else "unhelpful"] += row.turns * row.voted
    return {day: Figures(**days[day]) for day in sorted(days)}


def figures(session: Session, view: View) -> Figures:
    return Figures.total(daily_figures(session, view).values())


def most_disliked(session: Session, view: View, limit: int = 10) -> list[VotedAnswer]:
    disliked = [answer for answer in _voted_answers(session, view) if answer.down]
    return sorted(disliked, key=lambda answer: (-(answer.down**2) / (answer.down + answer.up), answer.title))[:limit]


def flagged_outdated(session: Session, view: View, limit: int = 10) -> list[VotedAnswer]:
    """A flag stands until the answer is rewritten."""
    flagged = [answer for answer in _voted_answers(session, view) if answer.outdated]
    return sorted(flagged, key=lambda answer: (answer.outdated, answer.last_voted), reverse=True)[:limit]


def _voted_answers(session: Session, view: View) -> list[VotedAnswer]:
    readable = view.readable(session)
    period = [VoteRow.created_at >= view.since] if view.since else []
    keys = (VoteRow.entry_id, VoteRow.passage_id, VoteRow.version, VoteRow.verdict)
    tallies = select(*keys, func.count(), func.max(VoteRow.created_at)).where(*period).group_by(*keys)
    votes: dict[tuple, dict[Verdict, tuple[int, datetime]]] = defaultdict(dict)
    for entry_id, passage_id, version, verdict, count, last in session.execute(tallies):
        votes[entry_id, passage_id, version][verdict] = count, last

    shown: dict[tuple, tuple[str, str, str, str | None, str]] = {}
    entries = select(EntryRow).where(EntryRow.removed_at.is_(None), EntryRow.collection.in_(readable))
    for row in session.scalars(entries.where(EntryRow.id.in_(select(VoteRow.entry_id).where(*period)))):
        shown[row.id, None, digest(row.answer)] = row.key, row.questions[0], row.answer, row.link, row.collection
    passages = select(PassageRow.id, PassageRow.content, DocumentRow.key, DocumentRow.collection).join(DocumentRow)
    passages = passages.where(DocumentRow.removed_at.is_(None), DocumentRow.collection.in_(readable))
    for key, content, source, collection in session.execute(
        passages.where(PassageRow.id.in_(select(VoteRow.passage_id).where(*period)))
    ):
        passage = Passage.from_json(content)
        shown[None, key, digest(passage.text)] = (
            source,
            passage.heading or source,
            passage.text,
            passage.link,
            collection,
        )

    answers = []
    for voted in shown.keys() & votes.keys():
        counts = {verdict: count for verdict, (count, _) in votes[voted].items()}
        up, down, outdated = counts.get("up", 0), counts.get("down", 0), counts.get("outdated", 0)
        last = max(last for _, last in votes[voted].values())
        answers.append(VotedAnswer(voted[0], *shown[voted], up, down, outdated, last))
    return answers
