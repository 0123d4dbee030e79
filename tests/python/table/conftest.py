import contextlib
import glob
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import psycopg
import pytest

from databases import Database
from support import unavailable


@pytest.fixture(scope="module")
def postgres():
    """A connection to a server of the test's own, on loopback."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    if sys.platform == "win32" or not (found or sys.platform == "linux"):
        pytest.skip("PostgreSQL's server is set up only for Linux, or for macOS if installed")
    if not found:
        unavailable("needs PostgreSQL's server")
    # The server refuses to run as root.
    user = "nobody" if getattr(os, "geteuid", lambda: 1)() == 0 else None
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *options):
            command = [Path(found).resolve().with_name(program), "-D", "data", *options]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        settings = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "-l", "log", "-o", settings, "start")
        try:
            options = {"host": "127.0.0.1", "port": port, "user": "test", "dbname": "postgres"}
            with psycopg.connect(**options, cursor_factory=psycopg.RawCursor) as connection:
                yield connection
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request):
    if request.param == "postgresql":
        connection = request.getfixturevalue("postgres")
        yield Database(request.param, connection)
        connection.rollback()
    else:
        module = sqlite3 if request.param == "sqlite" else duckdb
        with contextlib.closing(module.connect(":memory:")) as connection:
            yield Database(request.param, connection)
