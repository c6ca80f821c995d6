"""CSV downloads in which users' text stays text when a spreadsheet opens them."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from django.http import HttpResponseBase, StreamingHttpResponse

from review.oversight.common import as_download

_FORMULA_STARTS = ("=", "+", "-", "@")


def cell(value: object) -> object:
    """An apostrophe in front keeps text from being run as a formula (OWASP's advice on CSV injection)."""
    if not isinstance(value, str):
        return value
    # Spreadsheets skip leading blanks, and East Asian ones take the full-width signs too.
    formula = unicodedata.normalize("NFKC", value).lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if formula or value.startswith(("\t", "\r", "\n")) else value


def download(
    filename: str, header: Sequence[str], chunks: Iterable[Iterable[Sequence[object]]]
) -> HttpResponseBase:
    """Only one chunk of rows is in memory at a time."""
    response = StreamingHttpResponse(_text(header, chunks), content_type="text/csv; charset=utf-8")
    return as_download(response, filename)


def _text(header: Sequence[str], chunks: Iterable[Iterable[Sequence[object]]]) -> Iterator[str]:
    yield "\ufeff" + _lines([header])  # without the mark, Excel does not take it for UTF-8
    yield from map(_lines, chunks)


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(cell, row) for row in rows)
    return text.getvalue()
