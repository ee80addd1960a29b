"""A large knowledge base of meaningless text, built in minutes.

Only the first REAL_ENTRIES entries and REAL_DOCUMENTS documents go through the encoder. The stored vectors of the
rest are mixed from real vectors of their words: they have the right size and lean the right way, but are not what
the encoder would give. So this measures speed and memory, never the quality of answers.
"""

import random
from collections.abc import Sequence
from itertools import accumulate
from typing import cast

import numpy as np

from qa_core import KnowledgeBase
from qa_core.content import DEFAULT_COLLECTION, Block, FaqEntry
from qa_core.documents.passages import Passage
from qa_core.faq.index import entry_passages
from qa_core.runtime.encoder import Encoder, unit
from qa_core.store.changes import mark_changed
from qa_core.store.knowledge import DocumentRow, EntryRow, ensure_collection
from qa_core.store.vectors import VectorStore, batches
from qa_core.text import Span

REAL_ENTRIES, REAL_DOCUMENTS = 500, 50
PASSAGES_A_DOCUMENT = 20
VOCABULARY, TOPIC_WORDS = 12_000, 60
COMMON = "the of to and a in is for that with on are be your by from can must".split()  # noqa: SIM905
OPENINGS = ("How do I", "Where can we", "What about")


class Filler:
    """The same number always gives the same text. Words are English, with Zipf's frequencies, in random order."""

    def __init__(self, encoder: Encoder) -> None:
        ids = encoder.tokenizer.get_vocab()
        by_frequency = sorted(ids, key=ids.__getitem__)
        self.words = [word for word in by_frequency if word.isascii() and word.isalpha() and len(word) > 3][:VOCABULARY]
        self._zipf = list(accumulate(1 / (rank + 10) for rank in range(len(self.words))))

    def entry(self, number: int) -> FaqEntry:
        """Three phrasings and an answer of 45 words."""
        chance = random.Random(f"entry {number}")
        topic = chance.sample(self.words, 6)
        questions = tuple(f"{opening} {' '.join(chance.sample(topic, 5))}?" for opening in OPENINGS)
        return FaqEntry(f"entry-{number}", questions, self._paragraph(chance, topic, 3))

    def document(self, number: int) -> list[Passage]:
        """Passages of 90 words."""
        chance = random.Random(f"document {number}")
        topic = chance.sample(self.words, TOPIC_WORDS)
        return [
            Passage(
                " ".join(topic[:3]).title(),
                (" ".join(chance.sample(topic, 2)).title(),),
                (Block("paragraph", self._paragraph(chance, topic, 6)),),
            )
            for _ in range(PASSAGES_A_DOCUMENT)
        ]

    def faq_question(self, chance: random.Random, entries: int) -> str:
        """About one of the entries that were really embedded."""
        return f"{chance.choice(self.entry(chance.randrange(min(entries, REAL_ENTRIES))).questions)[:-1]} please?"

    def document_question(self, chance: random.Random, documents: int) -> str:
        passage = chance.choice(self.document(chance.randrange(documents)))
        return f"What is {' '.join(chance.choice(passage.text.lower().split('. ')).split()[:9])}?"

    def unanswerable_question(self, chance: random.Random) -> str:
        return f"Why does the {' '.join(chance.choices(self.words, cum_weights=self._zipf, k=6))}?"

    def _paragraph(self, chance: random.Random, topic: list[str], sentences: int) -> str:
        def sentence() -> str:
            words = chance.choices(self.words, cum_weights=self._zipf, k=6)
            words += chance.choices(topic, k=4) + chance.choices(COMMON, k=5)
            chance.shuffle(words)
            return " ".join(words).capitalize() + "."

        return " ".join(sentence() for _ in range(sentences))


class Mixer:
    """Stands in for the encoder, under its name."""

    def __init__(self, kb: KnowledgeBase, words: list[str]) -> None:
        self.name = kb.live.models().encoder.name
        self._rows = {word: row for row, word in enumerate(words)}
        self._vectors = kb.embed(words)
        self._vectors -= self._vectors.mean(0)  # or every long mix would point the same way

    def question(self, text: str) -> np.ndarray:
        words = (word.strip(".?") for word in text.lower().split())
        return unit(self._vectors[[self._rows[word] for word in words if word in self._rows]].sum(0))

    def passage(self, text: str, parts: Sequence[Span]) -> np.ndarray:
        return np.stack([self.question(text), *(self.question(text[start:end]) for start, end in parts)])


def fill(kb: KnowledgeBase, entries: int, documents: int) -> None:
    filler = Filler(kb.live.models().encoder)
    kb.prepare(
        [filler.entry(number) for number in range(min(entries, REAL_ENTRIES))],
        [passage for number in range(min(documents, REAL_DOCUMENTS)) for passage in filler.document(number)],
    )
    if entries > REAL_ENTRIES or documents > REAL_DOCUMENTS:
        encoder = cast(Encoder, Mixer(kb, filler.words))
    else:
        encoder = kb.live.models().encoder
    vectors = VectorStore(kb.database, encoder, threads=1)  # keeps the vectors that are already stored

    with kb.database.write() as session:
        ensure_collection(session, DEFAULT_COLLECTION)
    for numbers in batches(range(entries)):
        made = [filler.entry(number) for number in numbers]
        vectors.questions([question for entry in made for question in entry.questions])
        vectors.passages([passage for entry in made for passage in entry_passages(entry)])
        with kb.database.write() as session:
            session.add_all(EntryRow(collection=DEFAULT_COLLECTION, entry=entry) for entry in made)
    for numbers in batches(range(documents)):
        pages = [filler.document(number) for number in numbers]
        vectors.passages([passage for passages in pages for passage in passages])
        with kb.database.write() as session:
            for number, passages in zip(numbers, pages, strict=True):
                page = DocumentRow(key=f"document-{number}", title=passages[0].title, collection=DEFAULT_COLLECTION)
                page.replace_passages(passages)
                session.add(page)
    with kb.database.write() as session:
        mark_changed(session, "faq", "documents")
