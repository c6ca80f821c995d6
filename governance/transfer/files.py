"""Reading a file from its start as text or as JSON, a piece at a time."""

import codecs
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import ijson

from governance import limits
from governance.errors import Invalid, TooLarge

File = IO[bytes]
ENCODING = "utf-8-sig"
_LONGEST_LINE = 64 * limits.MIB


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise Invalid(
            'The file is not UTF-8 text. Save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").',
            code="not_utf8",
        ) from None


@contextmanager
def text(file: File) -> Iterator[IO[str]]:
    file.seek(0)
    wrapper = io.TextIOWrapper(file, ENCODING)
    try:
        with _decoding():
            yield wrapper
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
        yield from ijson.items(stream, path, use_float=True)


def json_keys(file: File, path: str) -> set[str]:
    """The keys of the objects at a path."""
    with _json(file) as stream:
        return {key for at, event, key in ijson.parse(stream) if event == "map_key" and at == path}


@contextmanager
def _json(file: File) -> Iterator[Any]:
    file.seek(0)
    try:
        with _decoding():
            yield codecs.EncodedFile(file, "utf-8", ENCODING)  # type: ignore[arg-type]
    except ijson.JSONError as error:
        said = error.args[0]
        said = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
        cause, _, rest = said.partition("\n")
        near = " ".join(rest.partition("\n")[0].split())
        raise Invalid(
            f"The file is not valid JSON: {cause.rstrip('.')}{near and ', near: ' + near}"
        ) from None
