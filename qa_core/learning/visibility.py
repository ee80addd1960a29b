"""Which turns a reader of figures, lists or exports may know of."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, and_, func, not_, or_, select, true
from sqlalchemy.orm import Session, aliased

from qa_core.ranking.scoring import SHOWN
from qa_core.store.conversations import TurnRow
from qa_core.store.knowledge import CollectionRow


@dataclass(frozen=True)
class View:
    collections: Collection[str] | None = None  # by default, all that are not restricted
    channels: Collection[str] | None = None  # whose questions may be read; by default, all that are not private
    since: datetime | None = None

    def readable(self, session: Session) -> list[str]:
        if self.collections is not None:
            return list(self.collections)
        return list(session.scalars(select(CollectionRow.name).where(~CollectionRow.restricted)))

    def counted(self, session: Session) -> ColumnElement[bool]:
        """Turns that count in the figures. Private ones do: a count gives nothing away."""
        return and_(self._in_period(), _drawn_from(TurnRow, self.readable(session), 1))

    def listed(self, session: Session) -> ColumnElement[bool]:
        """Turns whose text may be shown."""
        readable = self.readable(session)
        closed = select(CollectionRow.channels).where(CollectionRow.restricted, CollectionRow.name.not_in(readable))
        closed_channels = [channel for channels in session.scalars(closed) for channel in channels]

        def in_the_open(turn: Any) -> ColumnElement[bool]:
            channel = func.coalesce(turn.channel, "")
            return and_(~turn.private, channel.not_in(closed_channels), _drawn_from(turn, readable, SHOWN))

        # A follow-up is completed with words of the questions and answers before it.
        earlier = aliased(TurnRow)
        secret_past = select(earlier.id).where(
            earlier.thread == TurnRow.thread, earlier.created_at < TurnRow.created_at, not_(in_the_open(earlier))
        )
        return and_(
            self._in_period(),
            in_the_open(TurnRow),
            true() if self.channels is None else TurnRow.channel.in_(self.channels),
            or_(TurnRow.thread.is_(None), ~secret_past.exists()),
        )

    def _in_period(self) -> ColumnElement[bool]:
        return TurnRow.created_at >= self.since if self.since else true()


def _drawn_from(turn: Any, collections: list[str], candidates: int) -> ColumnElement[bool]:
    names = [turn.candidates[rank, "collection"].as_string() for rank in range(candidates)]
    return and_(*(or_(name.is_(None), name.in_(collections)) for name in names))
