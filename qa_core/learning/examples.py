"""Questions with known answers, from votes and from the FAQ itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from qa_core.content import digest
from qa_core.dialogue.readings import make_query
from qa_core.faq.phrasings import Lesson, Match
from qa_core.pipeline import BUDGET
from qa_core.progress import Progress, silent
from qa_core.ranking.cascade import conclude
from qa_core.ranking.decision import SUGGEST_SHARE
from qa_core.ranking.hit import Hit
from qa_core.ranking.retrieval import Scope, retrieve
from qa_core.ranking.trace import Trace
from qa_core.search.query import Query, Target
from qa_core.search.snapshot import Snapshot
from qa_core.text import words

MOST_VOTED, MOST_WRITTEN = 6_000, 3_000  # questions; past these, the latest votes and an even sample of the FAQ
PER_PERSON = 5  # questions that one person alone may teach of one answer
RIVALS = 4


@dataclass(frozen=True)
class Example:
    question: str
    right: frozenset[Target]
    wrong: frozenset[Target] = frozenset()  # voted down
    voters: frozenset[str] = frozenset()  # none if the editors wrote it
    doubted: bool = False  # one person's word, against what the editors or other people make plain
    rivals: tuple[Target, ...] = ()  # what retrieval makes of it


def wording(text: str) -> str:
    """The same for questions that differ only in case, spacing or punctuation."""
    return " ".join(words(text))


def answer_key(target: Target, snapshot: Snapshot) -> str:
    """Targets with one key say the same, so neither is a wrong answer where the other is right."""
    if target.kind == "entry":
        entry = snapshot.faq.entries[target.id].entry
        return f"{wording(entry.answer)} {entry.link}"
    passage = snapshot.documents[target.id].indexed.passage
    if not passage.headings:
        return wording(passage.text)
    return digest(" ".join([*passage.headings, *(part.text for part in snapshot.documents.section(target.id))]))


def whole_scope(snapshot: Snapshot) -> Scope:
    entries = snapshot.faq.entries.values()
    collections = {stored.collection for stored in entries} | {part.collection for part in snapshot.documents.passages}
    follow_ups = [stored.id for stored in entries if stored.entry.context_only]
    return Scope(snapshot, frozenset(collections), follow_ups)


def gather_examples(snapshot: Snapshot, progress: Progress = silent) -> list[Example]:
    """From the snapshot's entries and lessons. Where the editors wrote a question, votes on it are not asked."""
    written: dict[str, Example] = {}
    for question, target in zip(snapshot.faq.phrasings.texts, snapshot.faq.phrasings.targets, strict=True):
        known = written.get(wording(question), Example(question, frozenset()))
        written[wording(question)] = replace(known, right=known.right | {target})
    by_question = defaultdict(list)
    for lesson in snapshot.learned.lessons:
        by_question[wording(lesson.question)].append(lesson)
    voted = [_majority(lessons) for key, lessons in by_question.items() if key not in written]
    voted = [example for example in voted if example.right or example.wrong][-MOST_VOTED:]
    sample = list(written.values())[:: len(written) // MOST_WRITTEN + 1]
    return sample + list(_cross_examined(voted, snapshot, progress))


def teachable(examples: Iterable[Example]) -> list[Example]:
    """Those that a model may be trained on."""
    taught: Counter[tuple[frozenset[str], frozenset[Target]]] = Counter()
    kept = []
    for example in examples:
        if example.right and not example.doubted:
            taught[example.voters, example.right] += 1
            if len(example.voters) != 1 or taught[example.voters, example.right] <= PER_PERSON:
                kept.append(example)
    return kept


def _majority(lessons: Sequence[Lesson]) -> Example:
    opinions = {(lesson.target, lesson.user): lesson.liked for lesson in lessons}
    balance: Counter[Target] = Counter()
    for (target, _), liked in opinions.items():
        balance[target] += 1 if liked else -1
    best = max(1, *balance.values())
    right = frozenset(target for target, votes in balance.items() if votes == best)
    wrong = frozenset(target for target, votes in balance.items() if votes < 0)
    backers = frozenset(
        user for (target, user), liked in opinions.items() if target in (right or wrong) and liked == bool(right)
    )
    return Example(lessons[0].question, right, wrong, backers)


@dataclass(frozen=True)
class _WithoutVoter(Scope):
    voter: str = ""

    def matches(self, query: Query, without: str | None = None) -> dict[Target, Match]:
        return super().matches(query, self.voter)


def _cross_examined(examples: Sequence[Example], snapshot: Snapshot, progress: Progress) -> Iterator[Example]:
    """Each question is asked again without its voter's votes."""
    line, whole = snapshot.models.line, whole_scope(snapshot)
    for done, example in enumerate(examples, 1):
        query, trace = make_query(example.question, snapshot), Trace(snapshot)
        found = retrieve(
            query, _WithoutVoter(snapshot, whole.collections, whole.offered, voter=min(example.voters)), trace
        )
        hits = found.hits
        if _contradicted(example, hits, SUGGEST_SHARE * line, snapshot):
            hits = conclude(query, found, snapshot, trace, BUDGET)
        doubted = _contradicted(example, hits, line, snapshot)
        yield replace(example, doubted=doubted, rivals=tuple(hit.target for hit in hits[:RIVALS]))
        progress("Checking the votes", done, len(examples))


def _contradicted(example: Example, hits: Sequence[Hit], line: float, snapshot: Snapshot) -> bool:
    if len(example.voters) > 1 or not hits or hits[0].confidence < line:
        return False
    return all(answer_key(hits[0].target, snapshot) != answer_key(each, snapshot) for each in example.right)
