"""How a LangGraph item lies in a memory.

Its namespace is the scope, and its value is the text, so that the judges and reviewers read what the agent
will read, and a reviewer's rewrite takes effect. The metadata has the rest.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self
from urllib.parse import quote, unquote

from langgraph.store.base import PutOp

from ..values import Memory, Write

Namespace = tuple[str, ...]

MARK = {"store": "langgraph"}
_ESCAPED = re.compile(r"[%/\s\x00-\x1f\u200b-\u200f\u2060\ufeff]")
_KEY_SHOWN = 100  # characters, which fit the server's limit in any script


def path_of(namespace: Namespace) -> str:
    """("users", "ana") as "users/ana". No two namespaces share a path."""
    return "/".join(_ESCAPED.sub(lambda found: quote(found[0], safe=""), label) for label in namespace)


def key_of(namespace: Namespace, key: str) -> str:
    """The server's keys ignore case and spacing, and LangGraph's do not: a digest tells them apart."""
    digest = hashlib.sha256(json.dumps([namespace, key]).encode()).hexdigest()
    return f"{key[:_KEY_SHOWN]} ({digest[:24]})".lstrip()


@dataclass(frozen=True)
class Record:
    memory: Memory
    namespace: Namespace
    key: str
    created_at: datetime  # of its first version

    @classmethod
    def of(cls, memory: Memory) -> Self | None:
        """None for a memory that no store wrote."""
        match memory.metadata:
            case {"store": "langgraph", "namespace": str(path), "key": str(key)} if memory.text is not None:
                namespace = tuple(map(unquote, path.split("/")))
            case _:
                return None
        if memory.key != key_of(namespace, key):
            return None
        since = memory.metadata.get("since")
        return cls(memory, namespace, key, datetime.fromisoformat(since) if since else memory.created_at)

    @property
    def value(self) -> dict[str, Any]:
        text, notes = self.memory.text or "", self.memory.metadata
        if "field" in notes:
            return {**json.loads(notes["rest"]), notes["field"]: text}
        with suppress(ValueError):
            if isinstance(value := json.loads(text), dict):
                return value
        return {"text": text}  # a reviewer has rewritten it as prose

    @property
    def ttl_seconds(self) -> float | None:
        seconds: float | None = self.memory.metadata.get("ttl_seconds")
        return seconds


def write_of(op: PutOp, created_at: datetime | None) -> Write:
    value = dict(op.value or {})
    notes: dict[str, Any] = MARK | {"namespace": path_of(op.namespace), "key": op.key}
    notes["indexed"] = op.index is not False
    if (field := _prose_field(value, op.index or None)) is not None:
        text = value[field]
        notes |= {"field": field, "rest": _dumped(value | {field: None})}
    else:
        text = _dumped(value)
    if created_at:
        notes["since"] = created_at.isoformat()
    if (seconds := None if op.ttl is None else op.ttl * 60) is not None:
        notes["ttl_seconds"] = seconds
    return {"text": text, "key": key_of(op.namespace, op.key), "metadata": notes, "ttl_seconds": seconds}


def _dumped(value: Mapping[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _prose_field(value: Mapping[str, Any], index: list[str] | None) -> str | None:
    """The field that says it all: the one that `index` names, or the only one beside numbers and flags."""
    fields = index or [name for name, each in value.items() if not isinstance(each, int | float | None)]
    if (
        len(fields) != 1
        or not isinstance(fields[0], str)
        or not isinstance(text := value.get(fields[0]), str)
    ):
        return None
    is_sentence = len(text.split()) > 1 or not text.isascii()  # a lone word means little without its field
    return fields[0] if is_sentence and any(map(str.isalnum, text)) and "\0" not in text else None
