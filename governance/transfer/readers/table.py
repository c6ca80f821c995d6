"""CSV as spreadsheets save it. Rows are numbered as a spreadsheet shows them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from governance import limits
from governance.errors import Invalid
from governance.models import Status
from governance.transfer import files, values
from governance.transfer.rows import BadRow, Draft, Extras, Row, Rows, attempt

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_LABELS = ("text", "key", "scope", "category", "evidence", "speaker", "audience", "source_kind")
_TIMES = ("date", "created_at", "expires_at")
_KNOWN = (*_LABELS, *_TIMES, "subject", "tags", "importance", "status", "reason", "pinned", "shared")
_COLUMNS = {values.word(name): name for name in _KNOWN} | {"subjects": "subject", "tag": "tags"}
_NAMES_FOR_TEXT = ("text", "memory", "claim", "fact", "content")

# A cell past a field's limit should cost its row, not the file.
csv.field_size_limit(max(csv.field_size_limit(), limits.REQUEST))


@dataclass(frozen=True)
class Header:
    number: int
    separator: str
    cells: list[str]

    @property
    def columns(self) -> list[str | None]:
        """The field that each column fills; None for one that is kept as metadata."""
        words = [values.word(re.sub(r"\(.*\)", "", values.plain(cell))) for cell in self.cells]
        text = next((name for name in _NAMES_FOR_TEXT if name in words), None)
        return ["text" if word == text else _COLUMNS.get(word) for word in words]

    @property
    def known(self) -> int:
        return len(set(self.columns) - {None})


def find_header(head: list[str]) -> Header | None:
    """The first row that names two known columns, or a first row that names the text."""
    for number, line in enumerate(head[:_TITLE_ROWS], 1):
        if re.match(r"\s*([|#>]|[-*+] )", line):  # Markdown, or a comment
            continue
        splits = [Header(number, each, _split(line, each)) for each in _SEPARATORS]
        best = max(splits, key=lambda header: header.known)
        alone = len(best.cells) == 1 and any(re.match(r"([-*+] |#|===|---)", each) for each in head)
        if best.known > 1 or ("text" in best.columns and not alone and not any(head[: number - 1])):
            return best
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def read(file: files.File, extras: Extras, header: Header) -> Rows:
    columns = header.columns
    if "text" not in columns:
        raise Invalid(
            f"Row {header.number}: no column is named `text`. Give that name to the memories' column."
        )
    names = Counter(column or cell.strip() for column, cell in zip(columns, header.cells, strict=True))
    if twice := [name for name, count in names.items() if name and count > 1]:
        raise Invalid(f"Row {header.number}: two columns are named `{twice[0]}`. Rename or remove one.")
    day_first = _day_first(file, header, extras.day_first)
    for number, line in enumerate(list(islice(files.lines(file), header.number - 1)), 1):
        if line.strip(f'{_SEPARATORS}" \n'):
            yield Row(number, message="It stands above the header.", skipped=True)
    for number, cells in _records(file, header):
        if cells == header.cells:
            yield Row(number, message="It repeats the header.", skipped=True)
        elif any(cell.strip() for cell in cells):
            yield attempt(number, _draft, cells, header.cells, columns, day_first)


def _records(file: files.File, header: Header) -> Iterator[tuple[int, list[str]]]:
    lines, number = islice(files.lines(file), header.number, None), header.number
    # Strict, or a quote that is never closed would swallow the rows after it.
    reader = csv.reader(_trimmed(lines), delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, header.number + 1):
            yield number, cells
    except csv.Error as error:
        raise Invalid(
            f"Row {number + 1}: a quotation mark is misplaced or never closed ({error}). "
            'Within a quoted cell, write it twice: "".'
        ) from None


def _trimmed(lines: Iterator[str]) -> Iterator[str]:
    return (line.rstrip(" \n") + "\n" for line in lines)


def _day_first(file: files.File, header: Header, given: bool | None) -> bool | None:
    """One date such as 14/03/2026 settles the order for the whole file."""
    dated = [position for position, column in enumerate(header.columns) if column in _TIMES]
    if given is not None or not dated:
        return given
    possible, doubt = {True, False}, None
    for number, cells in _records(file, header):
        for cell in (cells[position] for position in dated if position < len(cells)):
            possible &= values.orders(cell)
            doubt = doubt or ((number, cell) if values.is_ambiguous(cell) else None)
    if len(possible) == 1:
        return possible.pop()
    if doubt:
        raise Invalid(
            f"Row {doubt[0]}: the date {doubt[1].strip()} could be day first or month first. "
            "Write dates as 2026-03-14, or give the order (--dates day-first or --dates month-first).",
            code="ambiguous_date",
        )
    return None


def _draft(cells: list[str], titles: list[str], columns: list[str | None], day_first: bool | None) -> Draft:
    cells = [cell.strip() for cell in cells]
    if any(cell and not "".join(titles[n : n + 1]).strip() for n, cell in enumerate(cells)):
        raise BadRow("A cell stands under no heading. Name its column, or quote text that holds a separator.")
    filled = [each for each in zip(columns, titles, cells, strict=False) if each[2]]
    row = {column: cell for column, _, cell in filled if column}
    if "text" not in row:
        raise BadRow("text: is empty")
    date, created_at, expires_at = (values.moment(row.get(name), name, day_first) for name in _TIMES)
    about = date or created_at
    others = {values.word(title): cell for column, title, cell in filled if not column}
    from_mem0 = values.word(titles[columns.index("text")]) == "memory"
    owner = values.owner_scope({name: cell for name, cell in others.items() if from_mem0 or name == "userid"})
    fields = {name: row.get(name) for name in _LABELS} | {
        "scope": row.get("scope") or owner,
        "shared": values.flag(row.get("shared"), "shared") or None,
        "subjects": values.listed(row.get("subject"), "subject", ";|"),  # a comma may be part of a name
        "tags": values.listed(row.get("tags"), "tags", ";|,"),
        "importance": values.fraction(row.get("importance"), "importance"),
        "date": about and about.date(),
        "metadata": {title.strip(): cell for column, title, cell in filled if not column},
    }
    return Draft(
        fields,
        status=values.status(row.get("status", Status.ACTIVE)),
        created_at=created_at,
        expires_at=expires_at or values.last_day(others.get("expirationdate"), "expiration_date", day_first),
        pinned=values.flag(row.get("pinned"), "pinned"),
        reason=row.get("reason", ""),
        known_as={"subjects": values.split(row.get("subject"), ";|")},
        was_unscoped=bool(owner) and "scope" not in row,
    )
