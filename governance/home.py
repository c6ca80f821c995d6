"""The installation's folder, its settings and its lasting keys."""

import fcntl
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

_derive: Callable[[str], bytes]


def setting(name: str) -> str | None:
    """An environment variable, or the content of the file that NAME_FILE names."""
    if file := os.environ.get(f"{name}_FILE"):
        return Path(file).read_text("utf-8").strip()
    return os.environ.get(name) or None


def folder() -> Path:
    return Path(os.environ.get("MEMDOCKET_HOME") or "~/.memdocket").expanduser().resolve()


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


def derive_with(derive: Callable[[str], bytes]) -> None:
    """The root key is in the keyring, which this layer cannot read. The app connects the two as it loads."""
    global _derive
    _derive = derive


@cache
def derived_key(purpose: str) -> bytes:
    """The installation's key for this purpose. It stays the same through rotations and restores."""
    return _derive(purpose)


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
