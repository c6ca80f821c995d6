"""A throwaway PostgreSQL on loopback. `python -m tests.support.postgres COMMAND...` runs a command on one."""

import atexit
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg

from tests.support.ports import free_port


def _programs():
    on_path = shutil.which("initdb")
    folders = (
        [Path(on_path).resolve().parent] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    )
    if not folders:
        raise RuntimeError("PostgreSQL is not installed. `make test` installs it.")
    return folders[-1]


class Postgres:
    def __init__(self, within=None, durable=True):
        """Without `durable` it never waits for the disk, which only a power cut would show."""
        self._settings = "" if durable else "-c fsync=off -c full_page_writes=off"
        self.folder = Path(tempfile.mkdtemp(prefix="memdocket-postgres-", dir=within))
        atexit.register(self.__exit__)  # also if the start is interrupted
        self.port = free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self._databases = 0
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--no-sync", "-A", "trust", "-U", "memdocket", "-E", "UTF8", "--locale=C")
        self.start()

    def _run(self, program, *arguments, check=True):
        command = [_programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=check, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -N 200 {self._settings}"
        self._run("pg_ctl", "-w", "-l", self.folder / "log", "-o", options, "start")

    def stop(self, check=True):
        self._run("pg_ctl", "-w", "-m", "immediate", "stop", check=check)

    def new_database(self):
        """The URL of a new, empty database."""
        self._databases += 1
        server = f"postgresql://memdocket@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE test{self._databases}")
        return f"{server}/test{self._databases}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.folder.exists():
            self.stop(check=False)
            shutil.rmtree(self.folder)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Postgres() as postgres:
        done = subprocess.run(sys.argv[1:], env=os.environ | {"DATABASE_URL": postgres.new_database()})
    sys.exit(done.returncode)
