"""Who people are and where they are, as Slack last said."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from threading import Condition, Lock
from typing import TYPE_CHECKING, Any, TypeVar

from cachetools import TTLCache, cached
from slack_sdk.errors import SlackApiError

from bot.slack.client import Identity, SlackClient, every

if TYPE_CHECKING:
    from cachetools import _cached_wrapper

Found = TypeVar("Found")

# Slack tells only one replica of a change, so the others must soon ask again.
FRESH_SECONDS = 10
# A guest who joins shows in the member list, so the readers themselves can be remembered for longer.
READER_SECONDS = 600
_MOST_SINGLE_LOOKUPS = 20
_CACHE_SIZE = 200_000


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    is_admin: bool
    is_outsider: bool  # a guest, a member of another organisation, or deactivated
    is_deactivated: bool


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    is_private: bool
    is_shared: bool  # with another organisation


class Directory:
    """A look-up that fails raises; nothing is guessed."""

    def __init__(self, client: SlackClient, identity: Identity) -> None:
        self._client = client
        self._identity = identity
        self.person = _briefly(self._person)
        self.channel = _briefly(self._channel)
        self.members = _briefly(self._members)
        self.has_outsiders = _briefly(self._has_outsiders)
        self._readers: TTLCache[str, Person] = TTLCache(_CACHE_SIZE, READER_SECONDS)
        self._lock = Lock()

    def name(self, id: str) -> str:
        """Of a person or a channel, for showing only."""
        with suppress(SlackApiError):
            return self.person(id).name if id[0] in "UW" else self.channel(id).name
        return id

    def forget_members(self) -> None:
        for lookup in (self.members, self.has_outsiders):
            lookup.cache_clear()

    def update_person(self, user: dict[str, Any]) -> None:
        self.person.cache_clear()
        self._remember([self._parse(user)])
        self.has_outsiders.cache_clear()

    def _has_outsiders(self, channel: str) -> bool:
        if self.channel(channel).is_shared:
            return True
        members = self.members(channel) - {self._identity.user_id}
        with self._lock:
            known = {id: person for id in members if (person := self._readers.get(id))}
        if len(members) - len(known) > _MOST_SINGLE_LOOKUPS:
            known |= self._remember(map(self._parse, every(self._client.users_list, "members")))
        known |= self._remember(self.person(id) for id in members - known.keys())
        return any(known[id].is_outsider and not known[id].is_deactivated for id in members)

    def _remember(self, people: Iterable[Person]) -> dict[str, Person]:
        """One at a time, so that a rate limit halfway through loses nothing."""
        found = {}
        for person in people:
            with self._lock:
                self._readers[person.id] = found[person.id] = person
        return found

    def _person(self, id: str) -> Person:
        return self._parse(self._client.users_info(user=id)["user"])

    def _members(self, channel: str) -> frozenset[str]:
        return frozenset(every(self._client.conversations_members, "members", channel=channel))

    def _channel(self, id: str) -> Channel:
        found = self._client.conversations_info(channel=id)["channel"]
        return Channel(
            id,
            name=found.get("name", id),
            is_private=_any_of(found, "is_private", "is_im", "is_mpim"),
            is_shared=_any_of(found, "is_ext_shared", "is_pending_ext_shared"),
        )

    def _parse(self, user: dict[str, Any]) -> Person:
        enterprise = user.get("enterprise_user", {}).get("enterprise_id")
        ours = user.get("team_id") == self._identity.team_id or (
            enterprise is not None and enterprise == self._identity.enterprise_id
        )
        is_outsider = not ours or _any_of(user, "is_restricted", "is_ultra_restricted", "is_stranger", "deleted")
        return Person(
            user["id"],
            name=user.get("profile", {}).get("display_name") or user.get("real_name") or user.get("name", user["id"]),
            is_admin=not is_outsider and _any_of(user, "is_admin", "is_owner"),
            is_outsider=is_outsider,
            is_deactivated=_any_of(user, "deleted"),
        )


def _briefly(lookup: Callable[[str], Found]) -> "_cached_wrapper[Found]":
    """Threads that want the same thing at once share one call."""
    return cached(TTLCache(_CACHE_SIZE, FRESH_SECONDS), condition=Condition())(lookup)


def _any_of(found: dict[str, Any], *flags: str) -> bool:
    return any(found.get(flag) for flag in flags)
