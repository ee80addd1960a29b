"""Everything that answers a question, as of one moment. It is replaced whole, so no question sees a mixed state."""

from collections.abc import Container, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import bindparam, select

from qa_core.documents.index import DocumentIndex, StoredPassage
from qa_core.documents.passages import Passage
from qa_core.faq.index import FaqIndex, StoredEntry
from qa_core.faq.keywords import Keywords, Mined
from qa_core.faq.phrasings import Lesson, Phrasings
from qa_core.faq.spelling import grams
from qa_core.progress import Progress, silent
from qa_core.runtime.models import Models
from qa_core.search.passages import Indexed
from qa_core.store.database import Database
from qa_core.store.knowledge import CollectionRow, DocumentRow, PassageRow, SourceRow, live_entries
from qa_core.store.vectors import VectorStore, batches


@dataclass(frozen=True)
class Snapshot:
    models: Models
    vectors: VectorStore
    faq: FaqIndex
    documents: DocumentIndex
    mined: tuple[Mined, Mined]
    keywords: Keywords
    open_collections: frozenset[str]
    learned: Phrasings

    @classmethod
    def load(
        cls,
        database: Database,
        models: Models,
        progress: Progress = silent,
        earlier: "Snapshot | None" = None,
        changed: Sequence[str] = ("faq", "documents"),
    ) -> "Snapshot":
        """With no lessons yet. What has not `changed` is taken from `earlier`, if that has the same encoder."""
        if earlier and earlier.models.encoder.name != models.encoder.name:
            earlier = None
        vectors, retriever = VectorStore(database, models.encoder, models.threads, progress), models.settings.retriever
        with database.read() as session:
            open_collections = frozenset(session.scalars(select(CollectionRow.name).where(~CollectionRow.restricted)))
            sources = session.scalars(select(SourceRow.synonyms).where(SourceRow.removed_at.is_(None)))
            synonyms = [group for groups in sources for group in groups]

        with ThreadPoolExecutor(1, "index") as beside:
            # The documents' index is a few large array operations, which leave Python free for the FAQ's.
            building = None
            if not earlier or "documents" in changed:
                passages = _passages(database, vectors, earlier.documents if earlier else None)
                building = beside.submit(DocumentIndex, passages, retriever)
            if earlier and "faq" not in changed:
                faq, from_faq = earlier.faq, earlier.mined[0]
            else:
                faq = FaqIndex(_entries(database), vectors, retriever, earlier.faq if earlier else None)
                from_faq = Mined(faq.answers)
        if building:
            documents = building.result()
            from_documents = Mined(documents.index)
        else:
            assert earlier
            documents, from_documents = earlier.documents, earlier.mined[1]
        mined, untaught = (from_faq, from_documents), Phrasings((), (), np.empty(0))
        return cls(models, vectors, faq, documents, mined, Keywords(mined, synonyms), open_collections, untaught)

    def taught(self, lessons: Sequence[Lesson]) -> "Snapshot":
        """This snapshot with these lessons in place of its own."""
        live: dict[str, Container[int]] = {"entry": self.faq.entries, "passage": self.documents.row_of}
        lessons = [lesson for lesson in lessons if lesson.target.id in live[lesson.target.kind]]
        texts = [lesson.question for lesson in lessons]
        rows = dict(zip(self.learned.texts, self.learned.rows, strict=True))
        new = list({text for text in texts if text not in rows})
        rows.update(zip(new, self.faq.speller.join(self.vectors.questions(new), grams(new)), strict=True))
        targets = [lesson.target for lesson in lessons]
        return replace(self, learned=Phrasings(texts, targets, np.array([rows[text] for text in texts]), lessons))

    def allowed(self, collections: Iterable[str] | None) -> frozenset[str]:
        if collections is None:
            return self.open_collections
        return frozenset([collections] if isinstance(collections, str) else collections)

    def sources(self) -> set[str]:
        entries = (stored.entry.page or stored.entry.id for stored in self.faq.entries.values())
        return {*entries, *(stored.source for stored in self.documents.passages)}

    @property
    def size(self) -> int:
        return len(self.faq.phrasings.texts) + len(self.documents.passages) + len(self.learned.texts)


def _entries(database: Database) -> list[StoredEntry]:
    with database.read() as session:
        return [StoredEntry(row.id, row.source_id, row.collection, row.entry) for row in live_entries(session)]


def _passages(database: Database, vectors: VectorStore, earlier: DocumentIndex | None) -> list[StoredPassage]:
    known = {stored.id: stored.indexed for stored in earlier.passages} if earlier else {}
    listing = select(PassageRow.id, DocumentRow.id, DocumentRow.key, DocumentRow.collection).join(DocumentRow)
    listing = listing.where(DocumentRow.removed_at.is_(None)).order_by(DocumentRow.id, PassageRow.position)
    contents = select(PassageRow.id, PassageRow.text_digest, PassageRow.content, PassageRow.terms)
    contents = contents.where(PassageRow.id.in_(bindparam("ids", expanding=True)))
    with database.engine.connect() as connection:
        listed = connection.execute(listing).all()
        new = [
            row
            for ids in batches([key for key, *_ in listed if key not in known])
            for row in connection.execute(contents, {"ids": ids}).all()
        ]
    found = vectors.fetch(
        {digest: content for _, digest, content, _ in new},
        lambda content: vectors.embed_passage(Passage.from_json(content)),
    )
    for key, digest, content, terms in new:
        known[key] = Indexed(content, np.frombuffer(terms, "<u4"), found[digest])
    return [
        StoredPassage(key, document, source, collection, known[key])
        for key, document, source, collection in listed
        if key in known
    ]
