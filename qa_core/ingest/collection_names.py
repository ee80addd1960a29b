from sqlalchemy import select

from qa_core.content import DEFAULT_COLLECTION
from qa_core.curation.collections import MAX_NAME
from qa_core.errors import ThreadQAError
from qa_core.store.database import Database
from qa_core.store.knowledge import CollectionRow


class CollectionNames:
    """Matches names in any case: "HR" must mean the restricted "hr", not a new collection open to all."""

    def __init__(self, database: Database) -> None:
        with database.read() as session:
            names = (DEFAULT_COLLECTION, *session.scalars(select(CollectionRow.name)))
        self._spellings = {name.casefold(): name for name in names}
        self.new: list[str] = []

    def spelled(self, name: str) -> str:
        name = name.strip()
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise ThreadQAError(f"{name[:80]!r} cannot name a collection. Use 1 to {MAX_NAME} characters, on one line.")
        if name.casefold() not in self._spellings:
            self.new.append(name)
        return self._spellings.setdefault(name.casefold(), name)
