from sqlalchemy import select

from qa_core.content import DEFAULT_COLLECTION
from qa_core.curation.collections import checked_name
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
        name = checked_name(name)
        if name.casefold() not in self._spellings:
            self.new.append(name)
        return self._spellings.setdefault(name.casefold(), name)
