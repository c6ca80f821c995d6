"""Counting the work that a request does, and how much of it is done under the write lock."""

from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import connection


@dataclass
class Calls:
    """The size of each call."""

    free: list[int] = field(default_factory=list)
    locked: list[int] = field(default_factory=list)

    @property
    def total(self):
        return sum(self.free) + sum(self.locked)


def watch(monkeypatch, owner, name, size=lambda *arguments, **named: 1):
    """The function still does its work."""
    real, calls = getattr(owner, name), Calls()

    def counted(*arguments, **named):
        (calls.locked if connection.in_atomic_block else calls.free).append(size(*arguments, **named))
        return real(*arguments, **named)

    monkeypatch.setattr(owner, name, counted)
    return calls


@contextmanager
def statements():
    """Gives a list of the SQL that the block runs. A request would reset Django's own."""
    found = []

    def note(execute, statement, *rest):
        found.append(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(note):
        yield found
