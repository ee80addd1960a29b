"""Which collections may answer. It goes by who can read the reply, and a refused look-up denies."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from slack_sdk.errors import SlackApiError
from sqlalchemy import select

from bot.slack.client import refusal
from bot.slack.directory import Directory
from qa_core.curation.channels import channel_settings
from qa_core.store.database import Database
from qa_core.store.knowledge import CollectionRow

log = logging.getLogger(__name__)

_RULES = select(CollectionRow.name, CollectionRow.restricted, CollectionRow.channels, CollectionRow.open_to_guests)


@dataclass(frozen=True)
class Audience:
    collections: list[str]
    privately: bool = False  # the asker must be answered away from the channel
    denied: bool = False  # there are collections, but none for this asker here


class Access:
    def __init__(self, database: Database, directory: Directory) -> None:
        self._database = database
        self._directory = directory

    def for_person(self, user: str) -> list[str]:
        return self.in_private(user).collections

    def in_private(self, user: str) -> Audience:
        """For a reply that only `user` can read."""
        outsider = self._is_outsider(user)
        if outsider is None:
            return Audience([], denied=True)
        return self._allowed(outsider, lambda channels: any(self._is_member(user, id) for id in channels))

    def in_channel(self, channel: str, user: str | None) -> Audience:
        """For a reply to `user`, who is None for a workflow, in a channel."""
        outsider: bool | None = False
        if self._may_have_outsiders(channel):
            opened = channel_settings(self._database, channel).open_to_guests
            outsider = self._is_outsider(user) if user else not opened
            if outsider is None:
                return Audience([], denied=True)
            if user and not outsider and not opened:
                return replace(self.in_private(user), privately=True)
        return self._allowed(bool(outsider), lambda channels: channel in channels)

    def _allowed(self, outsider: bool, belongs: Callable[[list[str]], bool]) -> Audience:
        with self._database.engine.connect() as connection:
            rules = connection.execute(_RULES).all()
        names = [
            rule.name
            for rule in rules
            if (rule.open_to_guests or not outsider) and (not rule.restricted or belongs(rule.channels))
        ]
        return Audience(names, denied=bool(rules) and not names)

    def _may_have_outsiders(self, channel: str) -> bool:
        try:
            return self._directory.has_outsiders(channel)
        except SlackApiError as error:
            log.warning("Cannot tell who reads %s: %s", channel, refusal(error))
            return True

    def _is_outsider(self, user: str) -> bool | None:
        try:
            return self._directory.person(user).is_outsider
        except SlackApiError as error:
            log.warning("Cannot tell who %s is: %s", user, refusal(error))
            return None

    def _is_member(self, user: str, channel: str) -> bool:
        try:
            return user in self._directory.members(channel)
        except SlackApiError as error:
            log.warning("Cannot list the members of %s: %s", channel, refusal(error))
            return False
