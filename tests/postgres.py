"""A pytest plugin: fresh databases, in SQLite and in a PostgreSQL server that lives as long as the test run."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import pytest


def find_programs():
    """The folder with the server's programs, which Debian and Homebrew keep off the PATH."""
    patterns = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")
    folders = [*os.get_exec_path(), *(str(folder) for pattern in patterns for folder in Path("/").glob(pattern))]
    initdb = shutil.which("initdb", path=os.pathsep.join(folders))
    return initdb and Path(initdb).resolve().parent


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._password = secrets.token_hex(8)
        self._numbers = count()
        # PostgreSQL refuses to run as root.
        self._options = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self._options["user"]:
            shutil.chown(folder, "nobody")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (folder / "password").write_text(self._password)
        (folder / "password").chmod(0o644)
        arguments = "-D data -U threadqa --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync"
        subprocess.run([programs / "initdb", *arguments.split()], check=True, stdout=subprocess.PIPE, **self._options)

    def start(self):
        settings = f"-h 127.0.0.1 -p {self.port} -F -c unix_socket_directories= -c max_connections=200"
        self._control("start", "-l", "log", "-o", settings)

    def stop(self):
        """Drops every connection, as a restart would."""
        self._control("stop", "-m", "fast")

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def drop_database(self, url):
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _url(self, name):
        return f"postgres://threadqa:{self._password}@127.0.0.1:{self.port}/{name}"

    def _control(self, *arguments):
        command = [self._programs / "pg_ctl", "-D", "data", "--wait", "--silent", *arguments]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, **self._options)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._control("stop", "-m", "immediate")


@pytest.fixture(scope="session")
def postgres():
    programs = find_programs()
    if not programs:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No PostgreSQL server (initdb) was found. Run tests/install_postgres.sh.")
    # Unwind on SIGTERM as on Ctrl-C, so that the server does not outlive the run.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Not under tmp_path, which only its owner can enter.
    with TemporaryDirectory(prefix="threadqa-postgres-") as folder, Server(programs, Path(folder)) as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    yield (url := postgres.new_database())
    # Quick now, before its files have reached the disk; slow at the end.
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """The test runs twice, each time with the URL of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/data/threadqa.db"
    return request.getfixturevalue("postgres_url")


if __name__ == "__main__":
    sys.exit(not find_programs())
