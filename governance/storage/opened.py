"""What a request has unsealed. All of it counts as read, unless the code says that it is not shown."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from governance.models import Memory, SealedRow, Sentence

_START = 80


@dataclass
class Opened:
    memories: dict[str, str] = field(default_factory=dict)  # how each one's text starts, by uid
    documents: set[int] = field(default_factory=set)
    searched: bool = False
    is_recorded: bool = False  # an export records itself, before its first byte


_current: ContextVar[Opened | None] = ContextVar("opened", default=None)


@contextmanager
def noted_in(opened: Opened | None) -> Iterator[None]:
    token = _current.set(opened)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def not_shown() -> Iterator[Opened]:
    """For work that opens more than its caller shows. The caller must note what it does show."""
    with noted_in(aside := Opened()):
        yield aside


def note_quoted(aside: Opened, texts: Iterable[str]) -> None:
    """Those that were opened aside, and whose text is shown without their id."""
    if (opened := _current.get()) and (starts := {text[:_START] for text in texts}):
        opened.memories |= {uid: start for uid, start in aside.memories.items() if start in starts}


def note(rows: Iterable[SealedRow]) -> None:
    opened = _current.get()
    if opened is None or opened.is_recorded:
        return
    for row in rows:
        if row.sealed is None:
            continue
        if isinstance(row, Memory):
            opened.memories[row.uid] = row.content.text[:_START]
        elif isinstance(row, Sentence):
            opened.documents.add(row.document_id)


def note_discussed(memories: Iterable[str]) -> None:
    """To read a comment counts as reading the memory that it is about."""
    if opened := _current.get():
        for uid in memories:
            opened.memories.setdefault(uid, "")


def note_search() -> None:
    if opened := _current.get():
        opened.searched = True


def note_recorded() -> None:
    if opened := _current.get():
        opened.is_recorded = True
