"""Putting held-out questions to a set of models, to mark them or to refit their weights."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from qa_core.dialogue.readings import make_query
from qa_core.learning.examples import Example, answer_key, whole_scope
from qa_core.pipeline import BUDGET
from qa_core.progress import Progress
from qa_core.ranking.cascade import conclude
from qa_core.ranking.fit import Race, Recorder, fit_weights
from qa_core.ranking.retrieval import retrieve
from qa_core.ranking.scoring import SHOWN
from qa_core.ranking.weights import Weights
from qa_core.search.query import Target
from qa_core.search.snapshot import Snapshot

UNANSWERABLE_EVERY, UNANSWERABLE_WEIGHT = 4, 0.5  # these are nearer misses than real ones, so they count less
LOUDEST_QUESTIONS, LOUDEST_SHARE = 8, 0.05  # one person counts for the larger of these at most
# In questions. Fitted freely to a few dozen, the confidence turns timid, and far fewer questions get an answer.
RANKING_PULL, CONFIDENCE_PULL = 3.0, 30.0


@dataclass(frozen=True)
class Question:
    example: Example
    weight: float
    hidden: frozenset[Target] = frozenset()  # taken out of the knowledge base for this question


@dataclass(frozen=True)
class Mark:
    question: Question
    right: bool
    answered: bool
    merit: float  # from 0 to 1: the Brier score of the confidences, which sees a near miss or a narrow win
    races: list[Race]

    @property
    def helps(self) -> bool:
        return self.answered and self.right

    @property
    def misleads(self) -> bool:
        return self.answered and not self.right


def paper(examples: Sequence[Example]) -> list[Question]:
    """Votes say little of questions that have no answer, so some are asked again with their answer taken away."""
    asked = Counter(example.voters for example in examples)
    most = max(LOUDEST_QUESTIONS, LOUDEST_SHARE * len(examples))
    questions = [Question(each, min(1, most / asked[each.voters]) if len(each.voters) == 1 else 1) for each in examples]
    certain = [question for question in questions if question.example.right and not question.example.doubted]
    return questions + [
        Question(
            replace(question.example, right=frozenset()), UNANSWERABLE_WEIGHT * question.weight, question.example.right
        )
        for question in certain[::UNANSWERABLE_EVERY]
    ]


def sit(questions: Sequence[Question], snapshot: Snapshot, progress: Progress, task: str) -> list[Mark]:
    line = snapshot.models.line
    everything, key = whole_scope(snapshot), cache(partial(answer_key, snapshot=snapshot))

    def mark(question: Question) -> Mark:
        example, recorder = question.example, Recorder(snapshot)
        query = make_query(example.question, snapshot)
        found = retrieve(
            query, replace(everything, excluded=question.hidden) if question.hidden else everything, recorder
        )
        hits = conclude(query, found, snapshot, recorder, BUDGET)
        answers = {key(target) for target in example.right | question.hidden}
        shown = [(hit.confidence, key(hit.target) in answers) for hit in hits[:SHOWN]]
        truth = max((confidence for confidence, is_right in shown if is_right), default=0.0)
        missed = (1 - truth) ** 2 if example.right else 0.0
        error = min(missed + sum(confidence**2 for confidence, is_right in shown if not is_right), 2)
        right, answered = bool(hits) and key(hits[0].target) in answers, bool(hits) and hits[0].confidence >= line
        races = recorder.races(lambda hit: key(hit.target) in answers, question.weight)
        return Mark(question, right, answered, 1 - error / 2, races)

    marks = []
    for question in questions:
        marks.append(mark(question))
        progress(task, len(marks), len(questions))
    return marks


def refitted(marks: Sequence[Mark], shipped: Weights) -> Weights:
    """A doubted vote may lower the confidence, as it may well be a true error, but may not reorder the answers."""
    trusted = [race for mark in marks if not mark.question.example.doubted for race in mark.races]
    ranking = fit_weights(trusted, shipped, RANKING_PULL, confidence=False)
    return fit_weights([race for mark in marks for race in mark.races], ranking, CONFIDENCE_PULL, ranking=False)
