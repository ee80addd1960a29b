"""Backups. One is a gzipped SQLite database, whatever it was made from.

So gzip's checksum reveals damage, and the ordinary migrations bring an old backup up to date.
"""

import gzip
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DatabaseError

from qa_core.errors import ThreadQAError
from qa_core.progress import Progress, silent
from qa_core.settings import Settings
from qa_core.store.copying import copy_database
from qa_core.store.database import Database

SQLITE_HEADER = b"SQLite format 3\0"


def back_up(database: Database, file: Path, progress: Progress = silent) -> int:
    """Returns the number of rows. The file appears whole or not at all."""
    if file.exists():
        raise ThreadQAError(f"{file} already exists. Give the backup a new file name.")
    try:
        with TemporaryDirectory(prefix=".threadqa-", dir=file.parent) as scratch:
            with _database_in(Path(scratch)) as copy:
                rows = copy_database(database, copy, progress)
            if not rows:
                raise ThreadQAError(f"The database at {database} is empty. Check THREADQA_HOME or DATABASE_URL.")
            packed = Path(scratch, "packed")
            packed.touch(mode=0o600)
            # Vectors and weights hardly compress, so a higher level would only cost time.
            with Path(str(copy)).open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
                shutil.copyfileobj(source, target)
            packed.rename(file)
    except OSError as error:
        raise ThreadQAError(f"Cannot write {file}: {error.strerror}. Choose a writable folder with room.") from None
    return rows


def restore(file: Path, settings: Settings, progress: Progress = silent) -> int:
    """Returns the number of rows. The target is not opened until the backup has proved sound."""
    with TemporaryDirectory(prefix="threadqa-") as scratch:
        _unpack(file, Path(scratch, "threadqa.db"))
        with _database_in(Path(scratch)) as copy, closing(Database(settings)) as target:
            try:
                return copy_database(copy, target, progress)
            except DatabaseError as error:
                cause = str(error.orig).splitlines()[0]
                raise ThreadQAError(f"Cannot restore {file} to {target}: {cause}. Nothing was changed.") from None


def _unpack(file: Path, unpacked: Path) -> None:
    try:
        with gzip.open(file) as source, unpacked.open("wb") as target:
            if source.read(len(SQLITE_HEADER)) != SQLITE_HEADER:
                raise gzip.BadGzipFile
            target.write(SQLITE_HEADER)
            shutil.copyfileobj(source, target)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ThreadQAError(
            f"{file} is damaged, or was not made by `threadqa backup`. Nothing was changed. Try another copy."
        ) from None
    except OSError as error:
        raise ThreadQAError(
            f"Cannot unpack {file}: {error.strerror}. Check the path, and that TMPDIR has room for the database."
        ) from None


@contextmanager
def _database_in(folder: Path) -> Iterator[Database]:
    with closing(Database(Settings(home=folder, database_url=None))) as database:
        yield database
