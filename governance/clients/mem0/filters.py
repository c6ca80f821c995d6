"""mem0's filters: whose memories a call is about, and a test for the rest."""

import operator
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from ..mem0_ids import OWNERS
from .errors import Unsupported

Test = Callable[[Mapping[str, Any]], bool]
_JOINS: dict[str, Callable[[list[bool]], bool]] = {"AND": all, "OR": any, "NOT": lambda met: not any(met)}


def owners(filters: Mapping[str, Any]) -> dict[str, str]:
    """The ids among the filters, trimmed and checked as mem0 does."""
    found = {}
    for name in OWNERS:
        if (value := filters.get(name)) is None:
            if name in filters:  # a user who is not signed in must not become "any user"
                raise ValueError(f"Invalid {name}: cannot be None.")
            continue
        if isinstance(value, dict | list | tuple | set) or value == "*":
            raise Unsupported(f"A wildcard, list or operator for {name} is not supported: name one id.")
        if len(words := str(value).split()) != 1:
            raise ValueError(f"Invalid {name}: cannot be empty or contain whitespace.")
        found[name] = words[0]
    if not found:
        raise ValueError(
            "filters must contain at least one of: user_id, agent_id, run_id. "
            "Example: filters={'user_id': 'u1'}"
        )
    return found


def equalities(filters: Mapping[str, Any]) -> dict[str, Any]:
    """The conditions on metadata that the server's index can answer."""
    return {
        name: value
        for name, value in filters.items()
        if isinstance(value, str | int) and value != "*" and name not in ("user_id", "data", "hash")
    }


def compiled(filters: Mapping[str, Any]) -> Test:
    """A bad filter raises here, whether or not there is a memory to try it on."""
    tests = [_condition(name, wanted) for name, wanted in filters.items()]
    return lambda payload: all(test(payload) for test in tests)


def _condition(name: str, wanted: Any) -> Test:
    if name in _JOINS:
        if not isinstance(wanted, list) or not all(isinstance(each, dict) for each in wanted):
            raise ValueError(f"{name} operator requires a list of conditions")
        parts = [compiled(each) for each in wanted]
        return lambda payload: _JOINS[name]([part(payload) for part in parts])
    if wanted == "*":
        return lambda payload: True
    if not isinstance(wanted, dict):
        wanted = {"in" if isinstance(wanted, list) else "eq": wanted}
    if unknown := wanted.keys() - _OPERATORS.keys():
        raise ValueError(f"Unsupported metadata filter operator: {', '.join(sorted(unknown))}")
    return lambda payload: any(
        all(_OPERATORS[sign](value, bound) for sign, bound in wanted.items())
        for value in _values(payload, name)
    )


def _values(payload: Mapping[str, Any], name: str) -> list[Any]:
    """As in Qdrant, mem0's default store, a dot goes into an object, and any item of a list may match."""
    value: Any = payload
    for step in [name] if name in payload else name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return value if isinstance(value, list) else [] if value is None else [value]


def _same(value: Any, other: Any) -> bool:
    return bool(value == other) and isinstance(value, bool) == isinstance(other, bool)


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def holds(value: Any, bound: Any) -> bool:
        try:
            return compare(_comparable(value), _comparable(bound))
        except (TypeError, ValueError):
            return False

    return holds


def _comparable(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    moment = datetime.fromisoformat(value)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": _same,
    "ne": lambda value, other: not _same(value, other),
    "in": lambda value, others: any(_same(value, other) for other in others),
    "nin": lambda value, others: not any(_same(value, other) for other in others),
    "gt": _ordered(operator.gt),
    "gte": _ordered(operator.ge),
    "lt": _ordered(operator.lt),
    "lte": _ordered(operator.le),
    "contains": lambda value, part: isinstance(value, str) and part in value,
    "icontains": lambda value, part: isinstance(value, str) and part.casefold() in value.casefold(),
}
