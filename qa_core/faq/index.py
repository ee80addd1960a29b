"""The FAQ, ready to search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, starmap

import numpy as np

from qa_core.content import Block, Document, FaqEntry, Section
from qa_core.documents.passages import Passage, split_passages
from qa_core.faq.phrasings import Match, Phrasings
from qa_core.faq.spelling import Speller, grams
from qa_core.memo import remembering
from qa_core.ranking.hit import Hit, feature_rows, joiner
from qa_core.search.passages import Indexed, PassageIndex
from qa_core.search.query import Query, Target
from qa_core.store.vectors import VectorStore
from qa_core.text import without_markdown

BY_PHRASING, BY_ANSWER = 8, 10  # entries shortlisted each way
ANSWER_CHARACTERS = 8_000  # of an answer that are searched
RICH_PHRASINGS = 4
CHANCE_LIKES = 3  # past this many, an entry's thumbs-up count as phrasings
TELLING_CHARACTERS = 100  # an answer this long says something of the questions that it answers


@dataclass(frozen=True)
class StoredEntry:
    id: int
    source_id: int | None
    collection: str
    entry: FaqEntry


@dataclass(frozen=True)
class Analysed:
    vectors: list[np.ndarray]  # of its questions
    grams: list[np.ndarray]
    passages: list[Indexed]


def entry_passages(entry: FaqEntry) -> list[Passage]:
    """An entry as a small document: its first question is the title, over its other phrasings and its answer."""
    title, *others = entry.questions
    answer = without_markdown(entry.answer[:ANSWER_CHARACTERS]).split("\n\n")
    blocks = [Block("paragraph", " ".join(text.split())) for text in (*others, *answer) if text.strip()]
    return split_passages(Document("", title, (Section((), tuple(blocks or [Block("paragraph", title)])),)))


def plain_answer(entry: FaqEntry) -> str:
    return " ".join(without_markdown(entry.answer[:ANSWER_CHARACTERS]).split())


def analyse(entries: Sequence[FaqEntry], vectors: VectorStore) -> dict[FaqEntry, Analysed]:
    passages = [entry_passages(entry) for entry in entries]
    questions = [question for entry in entries for question in entry.questions]
    question_vectors, spellings = iter(vectors.questions(questions)), iter(grams(questions))
    passage_vectors = iter(vectors.passages(list(chain.from_iterable(passages))))
    return {
        entry: Analysed(
            [next(question_vectors) for _ in entry.questions],
            [next(spellings) for _ in entry.questions],
            [Indexed(passage.to_json(), passage.terms(), next(passage_vectors)) for passage in own],
        )
        for entry, own in zip(entries, passages, strict=True)
    }


class FaqIndex:
    def __init__(
        self, entries: Sequence[StoredEntry], vectors: VectorStore, retriever: str, earlier: "FaqIndex | None" = None
    ) -> None:
        """Only what `earlier`, an index with the same encoder, does not hold is read or embedded."""
        self.entries = {stored.id: stored for stored in entries}
        known = earlier._analysed if earlier else {}
        known = known | analyse([stored.entry for stored in entries if stored.entry not in known], vectors)
        self._analysed: dict[FaqEntry, Analysed] = {stored.entry: known[stored.entry] for stored in entries}
        parts = [known[stored.entry] for stored in entries]

        spellings = [text for part in parts for text in part.grams]
        self.speller = Speller(spellings)
        self.phrasings = Phrasings(
            [question for stored in entries for question in stored.entry.questions],
            [Target("entry", stored.id) for stored in entries for _ in stored.entry.questions],
            self.speller.join([vector for part in parts for vector in part.vectors], spellings),
        )
        self.answers = PassageIndex([passage for part in parts for passage in part.passages], retriever)
        sizes = [len(part.passages) for part in parts]
        self.answer_owners = np.repeat(np.array(list(self.entries), np.int64), sizes)
        self._answer_rows = dict(zip(self.entries, starmap(range, pairwise(accumulate(sizes, initial=0))), strict=True))
        self.visible = remembering(self, FaqIndex._visible, 64)

    def prompted(self, key: str, after: Target | None, collections: frozenset[str]) -> StoredEntry | None:
        """Ids are unique only within a source, so a prompt leads to its own source's entry if there is one."""
        parent = self._stored(after)
        named = [
            stored for stored in self.entries.values() if stored.entry.id == key and stored.collection in collections
        ]
        return max(named, key=lambda stored: bool(parent and stored.source_id == parent.source_id), default=None)

    def offered_by(self, target: Target | None, collections: frozenset[str]) -> list[int]:
        parent = self._stored(target)
        found = [self.prompted(prompt.entry, target, collections) for prompt in parent.entry.prompts] if parent else []
        return [stored.id for stored in found if stored]

    def shortlist(self, query: Query, matches: Mapping[Target, Match], visible: np.ndarray) -> list[Hit]:
        bm25 = self.answers.retriever.match(query)
        found = self.answers.search(query, bm25, visible[self.answer_owners], BY_ANSWER)
        matched = {target.id: match for target, match in matches.items() if target.kind == "entry"}
        nearest = list(matched)[:3]
        likeliest = sorted(matched, key=lambda key: -matched[key].ridge)[:BY_PHRASING]
        ids = sorted({*self.answer_owners[found].tolist(), *nearest, *likeliest})
        if not ids:
            return []
        rows = np.array([row for key in ids for row in self._answer_rows[key]])
        columns = self.answers.describe(query, bm25, rows).columns
        first = np.array([*accumulate((len(self._answer_rows[key]) for key in ids[:-1]), initial=0)])
        columns = {name: joiner(name).reduceat(values, first) for name, values in columns.items()}
        richness = self._richness({key: matched[key].likes for key in likeliest[:5]})

        hits = []
        for key, features in zip(ids, feature_rows(columns), strict=True):
            match = matched.get(key) or Match()
            features |= {"phrasing_cosine": features["heading_cosine"]} | match.features | query.features
            features["from_page"] = float(self.entries[key].entry.page is not None)
            if query.context:
                features["recent"] = query.context.recent.get(Target("entry", key), 0.0)
            hits.append(Hit(Target("entry", key), features, richness, match.phrasings, match.likes))
        return hits

    def _richness(self, likes: Mapping[int, int]) -> float:
        """Judged for the neighbourhood, not the entry, so that no entry gains by its number of phrasings."""
        entries = [self.entries[key].entry for key in likes]
        if not entries:
            return 0.0
        counts = [len(self.entries[key].entry.questions) + max(likes[key] - CHANCE_LIKES, 0) for key in likes]
        many = sum(min(count, RICH_PHRASINGS) - 1 for count in counts) / len(entries) / (RICH_PHRASINGS - 1)
        telling = sum(len(entry.answer) > TELLING_CHARACTERS for entry in entries) / len(entries)
        return many * (1 - telling / 2)

    def _stored(self, target: Target | None) -> StoredEntry | None:
        return self.entries.get(target.id) if target and target.kind == "entry" else None

    def _visible(self, collections: frozenset[str]) -> np.ndarray:
        """By an entry's id, whether it is in those collections and answers by itself."""
        wanted = np.zeros(max(self.entries, default=0) + 1, bool)
        for key, stored in self.entries.items():
            wanted[key] = stored.collection in collections and not stored.entry.context_only
        return wanted
