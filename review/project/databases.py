"""From a database's URL to Django's settings for it."""

import re
from pathlib import Path
from typing import Any

import dj_database_url

_SQLITE = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": (
        "PRAGMA page_size=2048;"  # a write changes a little of some forty pages, and syncs each one whole
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY;"
        "PRAGMA wal_autocheckpoint=16000; PRAGMA journal_size_limit=67108864"
    ),
}
_POSTGRESQL = {
    "connect_timeout": 5,
    # A database that falls silent must end in an error, not hold a request for TCP's usual two hours.
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SEVERAL_HOSTS = re.compile(r"(postgres(?:ql)?://(?:[^/?]*@)?)([^/?@]*,[^/?@]*)([/?].*|)")


def in_file(path: Path) -> dict[str, Any]:
    return _completed({"NAME": str(path)}, "sqlite", _SQLITE)


def at(url: str) -> dict[str, Any]:
    """Raises ValueError if it is no database's URL."""
    if url.startswith("sqlite://"):
        return _completed(dict(dj_database_url.parse(url)), "sqlite", _SQLITE)
    if not url.startswith(("postgresql://", "postgres://")):
        raise ValueError("unknown scheme")
    if several := _SEVERAL_HOSTS.fullmatch(url):
        start, hosts, rest = several.groups()
        places = [dj_database_url.parse(f"{start}{host}{rest}") for host in hosts.split(",")]
    else:
        places = [dj_database_url.parse(url)]
    # libpq takes lists of both, and tries them in order.
    lists = {part: ",".join(str(each.get(part, "")) for each in places) for part in ("HOST", "PORT")}
    options = _POSTGRESQL | ({"target_session_attrs": "read-write"} if several else {})
    return _completed({**places[0], **lists}, "postgresql", options)


def _completed(database: dict[str, Any], backend: str, options: dict[str, Any]) -> dict[str, Any]:
    return database | {
        "ENGINE": f"governance.storage.backends.{backend}",
        "OPTIONS": options | database.get("OPTIONS", {}),
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
    }
