"""The cheap stage: the FAQ first, and the documents unless the FAQ is sure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qa_core.dialogue.history import Exchange
from qa_core.faq.phrasings import MOST_A_TARGET, Match, match_phrasings
from qa_core.ranking.copies import without_copies
from qa_core.ranking.hit import Hit
from qa_core.ranking.scoring import SHOWN, calibrate, rank_with_votes
from qa_core.ranking.trace import Trace
from qa_core.runtime.models import Models
from qa_core.search.query import Query, Target
from qa_core.search.snapshot import Snapshot

SURE = 0.85  # an entry this likely is given with no cross-encoder run
SAME_QUESTION = 0.85  # and, with a phrasing this near, with no document searched
CLEAR = 0.85
TIE = 0.5  # a runner-up with this much of the leader's share
HOPELESS = 0.15  # under this confidence, the order hardly matters
FOR_A_PERSON = 0.3  # an "always a person" entry this likely keeps the documents out
SWAYED = 0.05  # a voter with more say than this is checked against everyone else


@dataclass(frozen=True)
class Scope:
    """What one question may be answered from."""

    snapshot: Snapshot
    collections: frozenset[str]
    offered: Collection[int] = ()  # context-only entries that the last answer led to
    excluded: Collection[Target] = ()
    documents: bool = True

    @classmethod
    def in_thread(
        cls, snapshot: Snapshot, collections: frozenset[str], history: Sequence[Exchange], shown: str
    ) -> "Scope":
        """`shown` is the text that must not come again."""
        offered = snapshot.faq.offered_by(history[-1].target, collections) if history else []
        targets = [turn.target for turn in history if shown and turn.quote and turn.target]
        excluded = [key for key in targets if key.kind == "entry" or snapshot.documents.used_up(key.id, shown)]
        return cls(snapshot, collections, offered, excluded)

    @cached_property
    def entries(self) -> np.ndarray:
        """By an entry's id, whether it may answer."""
        allowed = self.snapshot.faq.visible(self.collections).copy()
        allowed[list(self.offered)] = True
        allowed[[key for key in self._excluded("entry") if key < len(allowed)]] = False
        return allowed

    @cached_property
    def passages(self) -> np.ndarray:
        index = self.snapshot.documents
        rows = index.visible(self.collections if self.documents else frozenset())
        return rows & ~np.isin(index.ids, self._excluded("passage")) if self.excluded else rows

    def matches(self, query: Query, without: str | None = None) -> dict[Target, Match]:
        faq, learned = self.snapshot.faq, self.snapshot.learned
        usable = np.zeros(0, bool)
        if learned.lessons:
            usable = self.entries[learned.entry_ids]
            usable |= np.isin(learned.passage_ids, self.snapshot.documents.ids[self.passages])
            if without is not None:
                usable &= learned.users != without
        written = self.entries[faq.phrasings.entry_ids]
        return match_phrasings(query, faq.speller, (faq.phrasings, written), (learned, usable))

    def _excluded(self, kind: str) -> list[int]:
        return [target.id for target in self.excluded if target.kind == kind]


@dataclass(frozen=True)
class Retrieved:
    hits: list[Hit]  # best first
    settled: bool = False  # no model need look at them
    unswayed: "Retrieved | None" = None  # the result without the one voter who has the most say here

    @property
    def confidence(self) -> float:
        return self.hits[0].confidence if self.hits else 0.0


def retrieve(query: Query, scope: Scope, trace: Trace) -> Retrieved:
    matches = scope.matches(query)
    found = _search(query, scope, matches, trace)
    sway, voter = max(
        ((sway, user) for match in matches.values() for user, sway in match.sway.items()), default=(0, "")
    )
    if sway < SWAYED or _needs_no_one_voter(found, matches, scope.snapshot):
        return found
    return replace(found, unswayed=_search(query, scope, scope.matches(query, without=voter), Trace(scope.snapshot)))


def _needs_no_one_voter(found: Retrieved, matches: dict[Target, Match], snapshot: Snapshot) -> bool:
    """Whether it is the editors' answer, and stays backed more closely than any rival without its closest voter."""
    leader = max(matches.values(), key=lambda match: match.features.get("phrasing_ridge", 0.0))
    if not (found.settled and found.confidence >= snapshot.models.line and matches.get(found.hits[0].target) is leader):
        return False
    if leader.likes > MOST_A_TARGET and len(leader.sway) == 1:
        return False  # so many votes can crowd everyone else's out of the neighbourhood
    backing = max([leader.written, *sorted(leader.sway.values())[:-1]])
    return all(rival.features.get("liked", 0.0) < backing for rival in matches.values() if rival is not leader)


def _search(query: Query, scope: Scope, matches: dict[Target, Match], trace: Trace) -> Retrieved:
    snapshot, models = scope.snapshot, scope.snapshot.models

    def ranked(hits: list[Hit], stage: str) -> list[Hit]:
        hits = rank_with_votes(models.weights, hits)
        calibrate(models.weights, hits)
        trace.done(stage, hits)
        return hits

    entries = snapshot.faq.shortlist(query, matches, scope.entries) if scope.entries.any() else []
    hits = ranked(without_copies(entries, snapshot, scope.excluded), "faq") if entries else []
    if _is_sure(hits, models) and hits[0].features["phrasing_cosine"] >= SAME_QUESTION:
        return Retrieved(hits, settled=True)
    for_a_person = bool(hits) and snapshot.faq.entries[hits[0].target.id].entry.always_person
    if not (for_a_person and hits[0].confidence >= FOR_A_PERSON):
        passages = without_copies(
            snapshot.documents.shortlist(query, matches, scope.passages), snapshot, scope.excluded
        )
        hits = ranked(hits + passages, "passages") if passages else hits
    return Retrieved(hits, settled=_is_sure(hits, models) or _phrasings_decide(hits, bool(models.trained.matcher)))


def _phrasings_decide(hits: list[Hit], matcher_is_trained: bool) -> bool:
    """Against many phrasings, a matcher cannot judge a clear winner. Untrained, it only helps to break a tie."""
    if not hits or hits[0].richness <= CLEAR:
        return False
    if matcher_is_trained or len(hits) < 2 or any(hit.target.kind == "passage" for hit in hits[:SHOWN]):
        return hits[0].share > CLEAR
    return hits[1].share < TIE * hits[0].share or hits[0].confidence < HOPELESS


def _is_sure(hits: list[Hit], models: Models) -> bool:
    """An entry found in a page leans on that page, so it must always beat the page's own passages."""
    if not hits or hits[0].target.kind != "entry" or hits[0].features["from_page"]:
        return False
    # Confidence that was fitted on the team's own questions needs no margin over the line, given a clear lead.
    trusted = models.trained.weights and hits[0].share > CLEAR
    return hits[0].confidence >= (min(models.line, SURE) if trusted else SURE)
