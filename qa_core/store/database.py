"""Opening a database, and transactions on it."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from qa_core.errors import ThreadQAError
from qa_core.settings import Settings
from qa_core.store.base import Base
from qa_core.store.schema import migrate

BUSY_SECONDS = 30


class Database:
    """Safe to share between threads; other processes may use the same database."""

    def __init__(self, settings: Settings) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        try:
            self.engine = _sqlite_engine(self.url) if self.is_sqlite else create_engine(self.url, pool_pre_ping=True)
            self._writer = self.engine.execution_options(writes=True)
            self._writes = sessionmaker(self._writer, expire_on_commit=False)
            migrate(self)
        except (DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise ThreadQAError(
                f"Cannot open the database at {self.url}: {cause}. Check THREADQA_HOME or DATABASE_URL."
            ) from error

    def read(self) -> Session:
        """Use in a `with`; nothing is committed."""
        return Session(self.engine, expire_on_commit=False)

    def write(self) -> AbstractContextManager[Session]:
        """One transaction, committed unless the block raises. Keep it short: SQLite has one writer at a time."""
        return self._writes.begin()

    def write_connection(self) -> AbstractContextManager[Connection]:
        """As `write`, without the cost of a session."""
        return self._writer.begin()

    def insert(self, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say what to do on a conflict."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        """Hold a name against every other process and replica, and tell whether it was had. A crash frees it."""
        if self.is_sqlite:
            file_lock = FileLock(f"{self.url.database}.{name}.lock")
            try:
                file_lock.acquire(blocking=wait)
            except TimeoutError:
                yield False
                return
            try:
                yield True
            finally:
                file_lock.release()
            return
        take = func.pg_advisory_xact_lock if wait else func.pg_try_advisory_xact_lock
        with self.engine.begin() as connection:
            yield connection.scalar(select(take(zlib.crc32(name.encode())))) is not False

    def close(self) -> None:
        self.engine.dispose()


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home.expanduser() / "threadqa.db"))
    remedy = "Use postgres://user:password@host/name or sqlite:///path/to/file.db."
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise ThreadQAError(f"DATABASE_URL is not a URL. {remedy}") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:"):
        raise ThreadQAError(f"DATABASE_URL names neither PostgreSQL nor an SQLite file. {remedy}")
    return url


def _sqlite_engine(url: URL) -> Engine:
    file = Path(str(url.database))
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)
    engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None}, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # Two processes that switch a new file to WAL at once fail instead of waiting.
        with FileLock(f"{file}.open.lock"):
            connection.execute("PRAGMA journal_mode=WAL")
        connection.executescript("PRAGMA foreign_keys=ON; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A transaction that reads first cannot wait for the write lock later, so writers take it at the start.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")

    return engine
