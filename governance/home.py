"""The installation's folder and its master secret."""

import base64
import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from governance.errors import Unavailable
from governance.proofs import sealing

SECRET_VARIABLE = "MEMDOCKET_MASTER_SECRET"  # noqa: S105


def setting(name: str) -> str | None:
    """An environment variable, or the content of the file that NAME_FILE names."""
    if file := os.environ.get(f"{name}_FILE"):
        return Path(file).read_text("utf-8").strip()
    return os.environ.get(name) or None


def folder() -> Path:
    return Path(os.environ.get("MEMDOCKET_HOME") or "~/.memdocket").expanduser().resolve()


def secret_file() -> Path:
    return folder() / "master.secret"


def has_secret() -> bool:
    return setting(SECRET_VARIABLE) is not None or secret_file().exists()


def write_private(path: Path, content: str) -> None:
    """Write a file that only its owner can read, whole or not at all, and durably."""
    draft = path.with_name(f"{path.name}.draft")
    with open(draft, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Make the names in it durable."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def create_secret() -> None:
    write_private(secret_file(), base64.b64encode(os.urandom(32)).decode() + "\n")


@cache
def derived_key(purpose: str) -> bytes:
    encoded = setting(SECRET_VARIABLE) or secret_file().read_text("ascii", errors="replace").strip()
    try:
        secret = base64.b64decode(encoded, validate=True)
    except ValueError:
        secret = b""
    if len(secret) < 32:
        raise Unavailable("The master secret must be at least 32 bytes in base64.", code="bad_secret")
    return sealing.derive(secret, purpose)


class _Locks(threading.local):
    def __init__(self) -> None:
        self.held: set[str] = set()


_locks = _Locks()


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Wait in line with this home's other threads and processes. A crash releases the lock.

    The thread that holds it may take it again.
    """
    held = _locks.held
    if name in held:
        yield
        return
    descriptor = os.open(_lock_file(name), os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        held.add(name)
        yield
    finally:
        held.discard(name)
        os.close(descriptor)


@cache
def _lock_file(name: str) -> Path:
    return folder() / f"{name}.lock"
