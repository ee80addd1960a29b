"""Keeping questions back from training: some to refit the weights on, and others to judge the result."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from qa_core.content import digest
from qa_core.faq.index import FaqIndex, plain_answer
from qa_core.faq.phrasings import Lesson
from qa_core.learning.examples import Example, teachable, wording
from qa_core.search.query import Target
from qa_core.search.snapshot import Snapshot
from qa_core.text import sentence_spans

EXAM_SHARE, MOST_EXAMINED = 0.2, 360
TUNING_SHARE = 0.6  # beside the exam's
PROBES = 60
PROBE_WORDS = 18


@dataclass(frozen=True)
class Split:
    training: list[Example]
    tuning: list[Example]
    exam: list[Example]
    voted: set[Target]  # what the training's votes named
    probes: list[Example]  # of the rest
    exam_share: float

    def without_held_out(self, snapshot: Snapshot, lessons: Sequence[Lesson]) -> Snapshot:
        """An untaught snapshot, taught as if nobody had ever written or asked the held-out questions."""
        held = {wording(example.question) for example in (*self.tuning, *self.exam)}
        entries = []
        for stored in snapshot.faq.entries.values():
            questions = tuple(question for question in stored.entry.questions if wording(question) not in held)
            entries.append(replace(stored, entry=replace(stored.entry, questions=questions)))
        reduced = replace(
            snapshot, faq=FaqIndex(entries, snapshot.vectors, snapshot.models.settings.retriever, snapshot.faq)
        )
        return reduced.taught([lesson for lesson in lessons if wording(lesson.question) not in held])


def split(examples: Sequence[Example], snapshot: Snapshot, earlier_share: float = 1.0) -> Split:
    """A question's lot follows from its words and the exam's share only shrinks, so no model has seen the exam."""
    share = min(EXAM_SHARE, MOST_EXAMINED / max(len(examples), 1), earlier_share)
    titles = {wording(stored.entry.questions[0]) for stored in snapshot.faq.entries.values()}
    training: list[Example] = []
    tuning: list[Example] = []
    exam: list[Example] = []
    for example in examples:
        words = wording(example.question)
        lot = 1.0 if words in titles else int(digest(words)[:8], 16) / 16**8
        (exam if lot < share else tuning if lot < share * (1 + TUNING_SHARE) else training).append(example)
    training = teachable(training)
    voted = {target for example in training if example.voters for target in example.right}
    return Split(training, tuning, exam, voted, _probes(snapshot, voted), share)


def _probes(snapshot: Snapshot, voted: set[Target]) -> list[Example]:
    """Nobody has asked about these yet, so each stands in for a question with a sentence of its own, thinned out."""
    targets = [Target("entry", key) for key in snapshot.faq.entries]
    targets += [Target("passage", key) for key in snapshot.documents.row_of]
    targets = [target for target in targets if target not in voted]
    probes = []
    for target in random.Random(0).sample(targets, min(PROBES, len(targets))):
        if target.kind == "entry":
            text = plain_answer(snapshot.faq.entries[target.id].entry)
        else:
            text = snapshot.documents[target.id].indexed.passage.text
        longest = max((text[start:end].split() for start, end in sentence_spans(text)), key=len, default=[])
        if len(longest) >= PROBE_WORDS // 2:
            kept = [word for at, word in enumerate(longest[:PROBE_WORDS]) if at % 3 != 2]
            probes.append(Example(" ".join(kept), frozenset([target])))
    return probes
