"""Bringing a database to this version's schema."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import inspect, text

from qa_core.errors import ThreadQAError

if TYPE_CHECKING:
    from qa_core.store.database import Database

MIGRATIONS = Path(__file__).parents[2] / "migrations"
# Named here so that opening a current database need not import Alembic.
REVISIONS = ("0001", "0002")


def migrate(database: "Database") -> None:
    found = _revision(database)
    if found == REVISIONS[-1]:
        return
    if found is not None and found not in REVISIONS:
        raise ThreadQAError(
            f"The database is from a newer ThreadQA (schema {found}; this one knows up to {REVISIONS[-1]}). "
            "Upgrade ThreadQA. Nothing was changed."
        )
    from alembic import command
    from alembic.config import Config

    with database.lock("migrate"), database.write_connection() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _revision(database: "Database") -> str | None:
    with database.engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(text("SELECT version_num FROM alembic_version"))
