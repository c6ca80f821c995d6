"""Reading a file from its start as text or as JSON, a piece at a time."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import IO, Any

import ijson

from governance import limits
from governance.errors import Invalid, TooLarge

File = IO[bytes]
_LONGEST_LINE = 64 * limits.MIB
_DEEPEST = 100
# The C parser is faster, but silently turns half an emoji into "?" and gives up on large integers.
_PARSER = ijson.get_backend("python")
_DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


@contextmanager
def text(file: File) -> Iterator[IO[str]]:
    file.seek(0)
    wrapper = io.TextIOWrapper(file, "utf-8-sig")
    try:
        yield wrapper
    except UnicodeDecodeError:
        raise Invalid(
            'The file is not UTF-8 text. Save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").',
            code="not_utf8",
        ) from None
    finally:
        if not file.closed:
            wrapper.detach()  # or it would close the file


def lines(file: File) -> Iterator[str]:
    with text(file) as opened:
        while line := opened.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise TooLarge(f"A line is longer than the limit of {_LONGEST_LINE} characters.")
            yield line


def json_object(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def json_items(file: File, path: str) -> Iterator[Any]:
    """The values at an ijson path, such as "results.item"."""
    with _json(file) as stream:
        yield from _PARSER.items(stream, path, use_float=True)


def json_keys(file: File, level: int) -> set[str]:
    """The keys of the outermost object (level 1), or of the objects just within it."""
    keys, depth = set(), 0
    with _json(file) as stream:
        for event, value in _PARSER.basic_parse(stream):
            if event == "map_key" and depth == level:
                keys.add(value)
            elif (depth := depth + _DEPTH_CHANGES.get(event, 0)) > _DEEPEST:
                raise Invalid(f"The file's JSON is nested deeper than the limit of {_DEEPEST} levels.")
    return keys


@contextmanager
def _json(file: File) -> Iterator[Any]:
    try:
        with text(file) as opened:
            yield SimpleNamespace(read=lambda size: opened.read(size).encode())  # ijson reads bytes
    except (ijson.JSONError, ValueError) as error:
        cause = re.sub(r" at (\d+)$", r" at character \1", str(error))
        raise Invalid(f"The file is not valid JSON: {cause[:200]}.") from None
