"""PgBouncer in session mode, with its default settings, in front of a throwaway PostgreSQL."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.ports import free_port
from tests.support.waiting import wait_until


@contextmanager
def pooling(postgres):
    """Gives the port that it listens on."""
    port, users, settings = free_port(), postgres.folder / "users.txt", postgres.folder / "pgbouncer.ini"
    users.write_text('"memdocket" ""\n')
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"pool_mode = session\nauth_type = trust\nauth_file = {users}\n"
    )
    for file in (users, settings):
        file.chmod(0o644)
    command = [shutil.which("pgbouncer") or "/usr/sbin/pgbouncer", "--quiet", settings]
    with subprocess.Popen(command, user="nobody" if os.geteuid() == 0 else None) as process:
        try:
            wait_until(lambda: process.poll() is not None or _listens(port))
            yield port
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
