"""Opening a database, and transactions on it."""

import re
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Select, bindparam, create_engine, event, func, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError
from sqlalchemy.orm import Session

from qa_core.errors import ThreadQAError
from qa_core.settings import Settings
from qa_core.store.base import Base
from qa_core.store.schema import migrate

Row = TypeVar("Row", bound=Base)

BUSY_SECONDS = 30
# A server that has vanished must fail a call soon, not after the system's quarter of an hour.
NETWORK_LIMITS = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "30000"}

_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


class Database:
    """Safe to share between threads; other processes may use the same database."""

    def __init__(self, settings: Settings) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._writing = threading.Lock()
        try:
            self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgresql_engine(self.url)
            event.listen(self.engine, "do_execute", _execute)
            event.listen(self.engine, "do_executemany", _execute_many)
            migrate(self)
        except (DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).splitlines()[0]
            raise ThreadQAError(
                f"Cannot open the database at {self}: {cause}. Check THREADQA_HOME or DATABASE_URL."
            ) from error

    def __str__(self) -> str:
        """Where it is, without a password."""
        return str(self.url.database if self.is_sqlite else self.url.set(drivername="postgres", query={}))

    def read(self) -> Session:
        """Use in a `with`. Each query sees what was last committed."""
        return Session(self.engine, expire_on_commit=False)

    def get(self, table: type[Row], key: object) -> Row | None:
        """By its primary key, at a fraction of the cost of a session."""
        with self.engine.connect() as connection:
            found = connection.execute(_by_key(table), {"key": key}).mappings().first()
        return table(**found) if found else None

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, committed unless the block raises. Keep it short: SQLite has one writer at a time."""
        with self.write_connection() as connection, Session(connection, expire_on_commit=False) as session:
            yield session
            session.flush()

    @contextmanager
    def write_connection(self) -> Iterator[Connection]:
        """As `write`, without the cost of a session."""
        with self._turn_to_write(), self.engine.begin() as connection:
            if self.is_sqlite:
                # A transaction that reads first cannot wait for the write lock later, so it is taken at the start.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every query sees the same moment, and holds up no writer."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    def insert(self, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that can say what to do on a conflict."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        """Hold a name against every other process and replica, and tell whether it was had. A crash frees it."""
        if self.is_sqlite:
            file_lock = FileLock(f"{self.url.database}.{name}.lock", mode=0o600)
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
            # Hosts end transactions that sit idle, and this one may wait out a whole training.
            connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            yield connection.scalar(select(take(zlib.crc32(name.encode())))) is not False

    def scrub(self) -> None:
        """Empty SQLite's write-ahead log, where erased text would linger."""
        if self.is_sqlite:
            with closing(self.engine.raw_connection()) as connection:
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _turn_to_write(self) -> Iterator[None]:
        """SQLite's own waiting is a poll, with sleeps of up to 100 ms, so this process's threads queue here."""
        if not self.is_sqlite:
            yield
            return
        if not self._writing.acquire(timeout=BUSY_SECONDS):
            raise OperationalError(None, None, sqlite3.OperationalError("database is locked"))
        try:
            yield
        finally:
            self._writing.release()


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


@cache
def _by_key(table: type[Base]) -> Select[Any]:
    [key] = table.__table__.primary_key
    return select(table.__table__).where(key == bindparam("key"))


def _execute(cursor: Any, statement: str, parameters: Any, _: object) -> bool:
    cursor.execute(statement, _storable(parameters))
    return True


def _execute_many(cursor: Any, statement: str, parameters: Any, _: object) -> bool:
    cursor.executemany(statement, _storable(parameters))
    return True


def _storable(value: Any) -> Any:
    """PostgreSQL refuses NUL and both refuse half a surrogate pair; the two must hold the same, to move between."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value)
    if isinstance(value, dict):
        return {name: _storable(item) for name, item in value.items()}
    return type(value)(map(_storable, value)) if type(value) in (list, tuple) else value


def _postgresql_engine(url: URL) -> Engine:
    url = url.update_query_dict({"client_encoding": "utf8", **NETWORK_LIMITS, **url.query})
    return create_engine(url, hide_parameters=True, pool_pre_ping=True, pool_size=10, max_overflow=10)


def _sqlite_engine(url: URL) -> Engine:
    file = Path(str(url.database))
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        # A folder that holds other things, or is someone else's, is not ours to close. The file is private anyway.
        if not any(file.parent.iterdir()):
            with suppress(PermissionError):
                file.parent.chmod(0o700)
        file.touch(mode=0o600)
    options = {"timeout": BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=options, hide_parameters=True, pool_size=16, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # Two processes that switch a new file to WAL at once fail instead of waiting.
        with FileLock(f"{file}.open.lock", mode=0o600):
            connection.execute("PRAGMA journal_mode=WAL")
        connection.executescript("PRAGMA foreign_keys=ON; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON")

    return engine
