"""The texts that training compares, and the mining of positives and hard negatives among them."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from qa_core.dialogue.readings import make_query
from qa_core.faq.index import entry_passages, plain_answer
from qa_core.learning.examples import Example, answer_key, wording
from qa_core.learning.recipe import Negatives
from qa_core.runtime.encoder import unit
from qa_core.search.query import Target
from qa_core.search.snapshot import Snapshot
from qa_core.search.terms import TermIndex, largest
from qa_core.text import hashed, stems

HARDEST = 3  # a hard negative is drawn from this many wrong answers
SEARCHED = 200
VOTED_DOWN_SHARE = 0.5  # of the draws for a question that has such an answer
LEAST_ANSWER_WORDS = 6  # a shorter answer does not say what it is about
BYSTANDERS = 300  # passages that no vote has touched, as further wrong answers


@dataclass(frozen=True)
class Text:
    words: str
    target: Target
    example: Example | None = None  # none for an answer, a passage or a heading
    is_question: bool = True


class Pool:
    """Texts are named by their row."""

    def __init__(
        self, examples: Sequence[Example], snapshot: Snapshot, collections: Collection[str] | None = None
    ) -> None:
        """With `collections`, nothing from any other is taken in."""
        self.snapshot, self.random = snapshot, random.Random(0)
        passages = snapshot.documents.ids.tolist()
        targets = {Target("passage", key) for key in self.random.sample(passages, min(BYSTANDERS, len(passages)))}
        targets.update(target for example in examples for target in (*example.right, *example.wrong, *example.rivals))
        targets = {target for target in targets if collections is None or self._collection(target) in collections}

        self.texts = [Text(each.question, target, each) for each in examples for target in sorted(each.right & targets)]
        asked = {(text.target, wording(text.words)) for text in self.texts}
        self.texts += [
            text
            for target in sorted(targets)
            for text in self._own_texts(target)
            if (target, wording(text.words)) not in asked
        ]
        self.rows_of: dict[Target, list[int]] = defaultdict(list)
        for row, text in enumerate(self.texts):
            self.rows_of[text.target].append(row)

        numbers: dict[str, int] = {}
        self._answer_of = {key: numbers.setdefault(answer_key(key, snapshot), len(numbers)) for key in sorted(targets)}
        self._answers = np.array([self._answer_of[text.target] for text in self.texts])
        self.anchors = [
            row
            for row, text in enumerate(self.texts)
            if text.example and len(self.rows_of[text.target]) > 1 and len(numbers) > len(text.example.right)
        ]
        self._terms = TermIndex([hashed(stems(text.words)) for text in self.texts])
        self._lexical: dict[int, list[int]] = {}
        self.vectors = self._stored_vectors()  # training overwrites these as it goes

    def rounds(self, size: int, anchors: Sequence[int] = ()) -> Iterator[list[int]]:
        """Batches without end, of these anchors or all, each once before any comes again."""
        rows = list(anchors or self.anchors)
        while True:
            self.random.shuffle(rows)
            yield from (rows[start : start + size] for start in range(0, max(len(rows) - size, 0) + 1, size))

    def positives(self, row: int) -> list[int]:
        return [other for other in self.rows_of[self.texts[row].target] if other != row]

    def wrong_for(self, row: int) -> np.ndarray:
        """Which rows belong to none of a question's right answers, nor to one that says the same."""
        text = self.texts[row]
        right = text.example.right if text.example else {text.target}
        return ~np.isin(self._answers, [self._answer_of.get(target, -1) for target in right])

    def negative(self, row: int, kind: Negatives) -> int | None:
        if kind == "random":
            options = np.flatnonzero(self.wrong_for(row)).tolist()
        elif (refused := self.voted_down(row)) and self.random.random() < VOTED_DOWN_SHARE:
            options = refused
        else:
            options = self.hardest(row, kind, HARDEST)
        return self.random.choice(options) if options else None

    def hardest(self, row: int, kind: Negatives, count: int) -> list[int]:
        """The likeliest text of each of the likeliest wrong answers."""
        if kind == "static":
            if row not in self._lexical:
                self._lexical[row] = list(islice(self.one_each(row, self.bm25(row)), SEARCHED // 10))
            return self._lexical[row][:count]
        scores = self.vectors @ self.vectors[row]
        if kind == "random":
            scores = np.random.default_rng(self.random.getrandbits(32)).random(len(scores))
        return list(islice(self.one_each(row, scores), count))

    def voted_down(self, row: int) -> list[int]:
        example, wrong = self.texts[row].example, self.wrong_for(row)
        refused = [self.rows_of.get(target) for target in sorted(example.wrong)] if example else []
        return [self.nearest(row, rows) for rows in refused if rows and wrong[rows[0]]]

    def nearest(self, row: int, among: Sequence[int]) -> int:
        return among[int((self.vectors[among] @ self.vectors[row]).argmax())]

    def bm25(self, row: int) -> np.ndarray:
        query = make_query(self.texts[row].words, self.snapshot)
        return self._terms.scores(query.terms, query.weights)

    def one_each(self, row: int, scores: np.ndarray) -> Iterator[int]:
        """The best-scored row of each wrong answer, best first."""
        wrong, seen = np.flatnonzero(self.wrong_for(row)), set()
        for other in wrong[largest(scores[wrong], SEARCHED)].tolist():
            if self._answers[other] not in seen:
                seen.add(self._answers[other])
                yield other

    def _collection(self, target: Target) -> str:
        return (self.snapshot.faq.entries if target.kind == "entry" else self.snapshot.documents)[target.id].collection

    def _own_texts(self, target: Target) -> Iterator[Text]:
        if target.kind == "entry":
            entry = self.snapshot.faq.entries[target.id].entry
            yield Text(entry.questions[0], target)
            if len(stems(answer := plain_answer(entry))) >= LEAST_ANSWER_WORDS:
                yield Text(answer, target, is_question=False)
        else:
            passage = self.snapshot.documents[target.id].indexed.passage
            yield Text(passage.search_text, target, is_question=False)
            if passage.headings:
                yield Text(passage.heading, target)

    def _stored_vectors(self) -> np.ndarray:
        snapshot = self.snapshot
        questions = iter(snapshot.vectors.questions([text.words for text in self.texts if text.is_question]))

        def of_answer(target: Target) -> np.ndarray:
            if target.kind == "passage":
                return unit(snapshot.documents[target.id].indexed.vectors[0])
            return unit(snapshot.vectors.passages(entry_passages(snapshot.faq.entries[target.id].entry)[:1])[0][0])

        return np.array([next(questions) if text.is_question else of_answer(text.target) for text in self.texts])
