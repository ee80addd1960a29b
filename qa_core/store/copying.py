"""Copying one database into another, of either kind."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, Table, column, event, func, select, table, update

from qa_core.errors import ThreadQAError
from qa_core.progress import Progress
from qa_core.store.changes import ChangeRow
from qa_core.store.database import Database
from qa_core.store.model_versions import VersionRow

BATCH_ROWS = 500

_SQLITE_COUNTERS = table("sqlite_sequence", column("name"), column("seq"))


def copy_database(source: Database, target: Database, progress: Progress) -> int:
    """One moment of the source, in one transaction. One of the two is SQLite. Returns the number of rows."""
    tables = _tables(source if source.is_sqlite else target)
    with source.snapshot() as reading, target.write_connection() as writing:
        if any(_count(writing, each) for each in tables):
            raise ThreadQAError(
                f"The database at {target} is not empty, and nothing was changed. "
                "Point THREADQA_HOME or DATABASE_URL at a new one."
            )
        done, total = 0, sum(_count(reading, each) for each in tables)
        for each in tables:
            for rows in _batches(reading, each):
                writing.execute(each.insert(), rows)
                progress("Copying", done := done + len(rows), total)
        for each in tables:
            if each.autoincrement_column is not None and (last := _last_id(reading, each)):
                _set_last_id(writing, each, last)
        # Every counter moves, so that a server that is already running on the target notices.
        for area, count in reading.execute(select(ChangeRow.area, ChangeRow.count)):
            writing.execute(update(ChangeRow).filter_by(area=area).values(count=ChangeRow.count + count + 1))
    return total


def _tables(database: Database) -> list[Table]:
    """Read from an SQLite database, which has every package's tables and no other program's. Parents come first."""
    metadata = MetaData()

    @event.listens_for(metadata, "column_reflect")
    def make_portable(_inspector: object, _table: Table, found: dict[str, Any]) -> None:
        kind = found["type"]
        found["type"] = JSON(none_as_null=found["nullable"]) if isinstance(kind, JSON) else kind.as_generic()

    metadata.reflect(database.engine)
    return [each for each in metadata.sorted_tables if each.name not in ("alembic_version", ChangeRow.__tablename__)]


def _count(connection: Connection, rows: Table) -> int:
    return connection.execute(select(func.count()).select_from(rows)).scalar_one()


def _batches(connection: Connection, rows: Table) -> Iterator[list[dict[str, Any]]]:
    size = 1 if rows.name == VersionRow.__tablename__ else BATCH_ROWS  # each holds whole models
    query = select(rows).order_by(*rows.primary_key).execution_options(yield_per=size)
    for batch in connection.execute(query).partitions():
        yield [row._asdict() for row in batch]


def _last_id(connection: Connection, rows: Table) -> int:
    """The highest id ever given out. Stored replies may still name one whose row is gone."""
    if connection.dialect.name == "sqlite":
        given = select(_SQLITE_COUNTERS.c.seq).filter_by(name=rows.name)
    else:
        given = select(func.pg_sequence_last_value(_sequence(rows)))
    return max(connection.scalar(given) or 0, connection.scalar(select(func.max(rows.autoincrement_column))) or 0)


def _set_last_id(connection: Connection, rows: Table, last: int) -> None:
    if connection.dialect.name == "sqlite":
        connection.execute(_SQLITE_COUNTERS.delete().filter_by(name=rows.name))
        connection.execute(_SQLITE_COUNTERS.insert().values(name=rows.name, seq=last))
    else:
        connection.execute(select(func.setval(_sequence(rows), last)))


def _sequence(rows: Table) -> Any:
    assert rows.autoincrement_column is not None
    return func.pg_get_serial_sequence(rows.name, rows.autoincrement_column.name)
