"""How the bot behaves in each channel."""

from collections.abc import Sequence
from typing import Literal, TypedDict, Unpack

from sqlalchemy import Text, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from qa_core.store.base import Base
from qa_core.store.database import Database

Mode = Literal["mention", "auto", "off"]
SWITCHES = {
    "tag_on_miss": "tags the owners on every miss",
    "answer_workflows": "answers workflow posts",
    "open_to_guests": "answers in public even with guests present",
}


class ChannelRow(Base):
    __tablename__ = "channels"

    id: Mapped[str] = mapped_column(primary_key=True)
    mode: Mapped[Mode] = mapped_column(Text)
    owners: Mapped[list[str]]
    tag_on_miss: Mapped[bool]
    answer_workflows: Mapped[bool]
    open_to_guests: Mapped[bool]

    @property
    def switched_on(self) -> list[str]:
        return [description for name, description in SWITCHES.items() if getattr(self, name)]


class Behaviour(TypedDict, total=False):
    mode: Mode
    owners: list[str]
    tag_on_miss: bool
    answer_workflows: bool
    open_to_guests: bool


def channel_settings(store: Session | Database, id: str) -> ChannelRow:
    """An unknown channel gets the defaults, in a row that is not stored."""
    return store.get(ChannelRow, id) or ChannelRow(
        id=id, mode="mention", owners=[], tag_on_miss=False, answer_workflows=False, open_to_guests=False
    )


def configured_channels(session: Session) -> Sequence[ChannelRow]:
    return session.scalars(select(ChannelRow).order_by(ChannelRow.id)).all()


def update_channel(session: Session, id: str, **behaviour: Unpack[Behaviour]) -> ChannelRow:
    row = channel_settings(session, id)
    for name, value in behaviour.items():
        setattr(row, name, value)
    session.add(row)
    return row
