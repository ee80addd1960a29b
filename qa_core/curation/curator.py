"""Who is making a change, and what they may see."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import InstrumentedAttribute, Session

from qa_core.content import DEFAULT_COLLECTION
from qa_core.errors import ThreadQAError
from qa_core.store.knowledge import CollectionRow, ensure_collection

if TYPE_CHECKING:
    from qa_core import KnowledgeBase


@dataclass(frozen=True)
class Curator:
    """Whatever lies outside their collections is treated as if it did not exist."""

    kb: "KnowledgeBase"
    name: str
    collections: frozenset[str] | None = None  # None: all, restricted ones too

    def sees(self, collection: str) -> bool:
        return self.collections is None or collection in self.collections

    def within(self, collection: InstrumentedAttribute[str]) -> ColumnElement[bool]:
        return true() if self.collections is None else collection.in_(self.collections)

    def narrowed_to(self, collection: str) -> "Curator":
        with self.kb.database.read() as session:
            return replace(self, collections=frozenset([self.collection(session, collection).name]))

    def collection_names(self) -> list[str]:
        with self.kb.database.read() as session:
            names = select(CollectionRow.name).where(self.within(CollectionRow.name))
            return sorted(session.scalars(names))

    def collection(self, session: Session, name: str) -> CollectionRow:
        """A mistyped name must not make a new collection, which would be open to everyone."""
        if self.sees(name):
            found = ensure_collection(session, name) if name == DEFAULT_COLLECTION else session.get(CollectionRow, name)
            if found:
                return found
        raise ThreadQAError(f"There is no collection {name!r}. Choose one that exists, or add it first.")
