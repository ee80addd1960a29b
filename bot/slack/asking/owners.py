"""Who stands behind an answer."""

from collections.abc import Collection

from sqlalchemy import select

from qa_core.curation.channels import channel_settings
from qa_core.reply import Candidate
from qa_core.store.database import Database
from qa_core.store.knowledge import CollectionRow


def owners_of(database: Database, channel: str, candidate: Candidate | None, collections: Collection[str]) -> list[str]:
    """The nearest who have been named. `collections` are those that the asker may use."""
    with database.read() as session:
        of_channel = channel_settings(session, channel).owners
        rows = session.scalars(
            select(CollectionRow).where(CollectionRow.name.in_(collections)).order_by(CollectionRow.name)
        )
        by_collection = {row.name: row.owners for row in rows}
    of_entry = [candidate.owner] if candidate and candidate.owner else []
    of_collection = by_collection.get(candidate.collection, []) if candidate else []
    if candidate and candidate.always_person:
        # Never the owners of some unrelated collection.
        return of_entry or of_collection or of_channel
    everyone = list(dict.fromkeys(owner for owners in by_collection.values() for owner in owners))
    return of_channel or of_collection or of_entry or everyone
