"""Where a mem0 memory lies in Memdocket. `memdocket.mem0` and the importer of mem0's files share this."""

import datetime as dt
from collections.abc import Mapping
from typing import Any

OWNERS = ("user_id", "agent_id", "run_id")  # the first that a memory has gives its scope
MEMORY_ID = "mem0_id"  # in metadata: the id that mem0's callers know, which outlasts an update
# mem0 shows these beside a memory's metadata. We keep them inside it.
LABELS = ("agent_id", "run_id", "actor_id", "role", "attributed_to", "expiration_date")
# No id of mem0's has a space, so no user's scope is an agent's or a run's.
PREFIXES = {"user_id": "", "agent_id": "agent ", "run_id": "run "}


def scope_of(ids: Mapping[str, Any]) -> str | None:
    for name in OWNERS:
        if ids.get(name) is not None and (value := str(ids[name]).strip()):
            return PREFIXES[name] + value
    return None


def owner_of(scope: str) -> dict[str, str]:
    name = next(name for name in reversed(OWNERS) if scope.startswith(PREFIXES[name]))
    return {name: scope.removeprefix(PREFIXES[name])}


def metadata_of(row: Mapping[str, Any]) -> dict[str, Any]:
    """For a row as mem0's `get_all` gives it. The user's own metadata cannot change whose it is."""
    own = {name: value for name, value in (row.get("metadata") or {}).items() if name not in OWNERS}
    labels = {name: str(row[name]) for name in LABELS if row.get(name) not in (None, "")}
    return own | labels | ({MEMORY_ID: str(row["id"])} if row.get("id") else {})


def end_of(expiration_date: dt.date) -> dt.datetime:
    """mem0 shows a memory through the whole of that day, in UTC."""
    return dt.datetime.combine(expiration_date, dt.time.max, dt.UTC)
