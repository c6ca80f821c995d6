"""Names, numbers and times as other programs and people spell them."""

import ast
import csv
import json
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from dateutil import parser, tz

from governance.clients import mem0_ids
from governance.models import Status
from governance.transfer.rows import BadRow

_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_MILLISECONDS_FROM = 10**11  # as seconds, this would be the year 5138
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")  # counted from 1900 or 1904, and the file does not say
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})\b")
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")
_STATUSES = [status for status in Status.values if status != Status.ERASED]


def plain(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip()


def word(value: Any) -> str:
    """A keyword, whatever its case and spacing: "Created At" and "createdAt" are "createdat"."""
    return re.sub(r"[\W_]", "", plain(value).casefold())


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def is_absent(value: Any) -> bool:
    """Of a number or a date, where these words can mean nothing else."""
    return is_blank(value) or plain(value).casefold() in ("-", "na", "n/a", "#n/a", "nan", "null", "none")


def label(value: Any) -> Any:
    """Text without the space around it, or None. Other types are left for the pipeline to name."""
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    return (value.strip() or None) if isinstance(value, str) else value


def fields_of(value: Any, name: str = "the row") -> dict[str, Any]:
    """A JSON object, keyed by `word`."""
    if not isinstance(value, dict):
        raise BadRow(f"{name}: must be an object")
    return {word(key): item for key, item in value.items()}


def items_of(value: Any, name: str) -> list[Any]:
    if not isinstance(value, list | None):
        raise BadRow(f"{name}: must be a list")
    return value or []


def split(cell: str | None, separators: str) -> list[str]:
    return [item.strip() for item in re.split(f"[{separators}]", cell or "") if item.strip()]


def listed(cell: str | None, name: str, separators: str) -> list[str]:
    """Also as JSON, Python or PostgreSQL write a list."""
    if not (cell and re.fullmatch(r"\[[^][]*\]|\{[^{}]*\}|\[\s*[\"'].*\]", cell, re.DOTALL)):
        return split(cell, separators)
    try:
        items = _literal(cell.translate(_STRAIGHT_QUOTES) if cell[1:].lstrip()[0] in "“‘" else cell)
    except (ValueError, SyntaxError, RecursionError, MemoryError, csv.Error):
        items = [[]]
    if any(isinstance(item, list | dict | tuple) for item in items):
        raise BadRow(f'{name}: must be a list such as ["a", "b"], or items divided by ;')
    return [str(item).strip() for item in items if not is_blank(item)]


def _literal(cell: str) -> list[Any]:
    if cell[0] == "[":
        with suppress(ValueError):
            return list(json.loads(cell))
        if cell[1:].lstrip()[0] in "\"'":
            return list(ast.literal_eval(cell))
    return next(csv.reader([cell[1:-1]], skipinitialspace=True, escapechar="\\", strict=True), [])


def owner_scope(row: dict[str, Any]) -> str | None:
    """From mem0's ids, in a row keyed by `word`. Its platform calls a run a session, and has apps."""
    ids = {name: label(row.get(word(name))) for name in mem0_ids.OWNERS}
    scope = mem0_ids.scope_of(ids | {"run_id": ids["run_id"] or label(row.get("sessionid"))})
    return scope or (f"app {app}" if (app := label(row.get("appid"))) else None)


def last_day(value: Any, name: str, day_first: bool | None = None) -> datetime | None:
    """An end that includes its day, unless it names a time."""
    found = moment(value, name, day_first)
    has_time = ":" in plain(value) or _EPOCH.fullmatch(plain(value))
    return mem0_ids.end_of(found.date()) if found and not has_time else found


def status(value: Any, known: dict[str, str] | None = None) -> str:
    """An unknown status is never taken for active."""
    found = (known or {}).get(word(value), word(value))
    if is_blank(value) or found not in _STATUSES:
        raise BadRow(f"status: must be one of {', '.join([*(known or {}), *_STATUSES])}")
    return str(found)


def flag(value: Any, name: str) -> bool:
    said = "" if is_blank(value) else word(value)
    if said not in ("", "true", "false", "yes", "no", "1", "0"):
        raise BadRow(f"{name}: must be true or false")
    return said in ("true", "yes", "1")


def fraction(value: Any, name: str) -> float | None:
    """From 0 to 1, where a comma can only be a decimal one."""
    if is_absent(value):
        return None
    spelled = plain(value).replace(",", ".")
    try:
        number = float(spelled.removesuffix("%")) / (100 if spelled.endswith("%") else 1)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise BadRow(f"{name}: must be a number from 0 to 1, or be left empty")
    return round(number, 9)


def orders(value: str) -> set[bool]:
    """The values of `day_first` that a date such as 03/04/2026 allows; both if it makes no difference."""
    found = _DAY_AND_MONTH.match(plain(value))
    if found and (int(found[1]) > 12 or found[2] == "."):
        return {True}
    return {False} if found and int(found[3]) > 12 else {True, False}


def is_ambiguous(value: str) -> bool:
    found = _DAY_AND_MONTH.match(plain(value))
    return bool(found and int(found[1]) != int(found[3]) and len(orders(value)) == 2)


def moment(value: Any, name: str, day_first: bool | None = None) -> datetime | None:
    """In UTC, which a time without a zone is taken to be in."""
    if is_absent(value):
        return None
    spelled = plain(value)
    if _DAY_NUMBER.fullmatch(spelled):
        raise BadRow(f"{name}: is a spreadsheet's day number. Format the column as a date, and save again")
    if day_first is None and is_ambiguous(spelled):
        raise BadRow(f"{name}: could be day first or month first. Write it as 2026-03-14")
    try:
        found = _parse(spelled, True in orders(spelled) if day_first is None else day_first)
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        raise BadRow(f"{name}: must be a whole date such as 2026-03-14, or be left empty") from None


def _parse(spelled: str, day_first: bool) -> datetime:
    if _EPOCH.fullmatch(spelled):
        number = float(spelled)
        return datetime.fromtimestamp(number / 1000 if number >= _MILLISECONDS_FROM else number, UTC)
    try:
        return datetime.fromisoformat(spelled)
    except ValueError:
        if spelled.isdigit():  # 260314 reads three ways
            raise
    day_first = day_first and bool(_DAY_AND_MONTH.match(spelled))
    # A part that is missing would be filled in from the default, so two defaults must agree.
    one, other = (parser.parse(spelled, default=day, dayfirst=day_first, tzinfos=_zone) for day in _DEFAULTS)
    if one != other:
        raise ValueError("incomplete")
    return one


def _zone(name: str | None, offset: int | None) -> Any:
    if name and offset is None:
        raise ValueError("an abbreviation such as CST fits several zones")
    return tz.tzoffset(name, offset or 0)
