"""How the bot behaves in each channel."""

from typing import Literal

from sqlalchemy import Text
from sqlalchemy.orm import Mapped, Session, mapped_column

from qa_core.store.base import Base

Mode = Literal["mention", "auto", "off"]


class ChannelRow(Base):
    __tablename__ = "channels"

    id: Mapped[str] = mapped_column(primary_key=True)
    mode: Mapped[Mode] = mapped_column(Text)
    owners: Mapped[list[str]]
    tag_on_miss: Mapped[bool]
    answer_workflows: Mapped[bool]
    open_to_guests: Mapped[bool]  # answer members in public even though guests can read along


def channel_settings(session: Session, id: str) -> ChannelRow:
    """An unknown channel gets the defaults, in a row that is not stored."""
    return session.get(ChannelRow, id) or ChannelRow(
        id=id, mode="mention", owners=[], tag_on_miss=False, answer_workflows=False, open_to_guests=False
    )
