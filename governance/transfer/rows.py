"""What a reader hands to the importer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from governance.models import Status


class BadRow(ValueError):
    """One row cannot be read. The message names the cause and never quotes the row."""


@dataclass
class Draft:
    """A memory as another store kept it."""

    fields: dict[str, Any]  # of a write; None stands for absent
    status: str = Status.ACTIVE
    source: str | None = None
    created_at: datetime | None = None
    expires_at: datetime | None = None
    pinned: bool = False
    reason: str = ""
    former_id: str = ""
    shadowed: bool = False  # live where it came from, but a newer row is what was read there
    # Stored rows and erasures know a row by its fields as they were first read. A better reading keeps those.
    known_as: dict[str, Any] = field(default_factory=dict)
    was_unscoped: bool = False  # an earlier import of this file may have stored it without its scope


@dataclass(frozen=True)
class Row:
    """A draft, or the `message` that says why there is none. One line may give several rows."""

    number: int
    draft: Draft | None = None
    message: str = ""
    skipped: bool = False  # it holds no memory, and nothing is wrong with it
    file: str = ""  # within a folder


@dataclass
class Extras:
    """What a reader is told, and learns, about the file as a whole."""

    now: datetime
    day_first: bool | None = None
    warnings: list[str] = field(default_factory=list)
    records: dict[str, tuple[int, int]] = field(default_factory=dict)  # wins and losses, by source


def attempt(number: int, read: Callable[..., Draft], *arguments: Any) -> Row:
    try:
        return Row(number, read(*arguments))
    except BadRow as error:
        return Row(number, message=str(error))


Rows = Iterator[Row]
