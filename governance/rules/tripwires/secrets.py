"""Credentials, told by their format or their label. Nothing is guessed from randomness alone."""

import re
from collections.abc import Iterator
from functools import cache

from governance.rules.tripwires import patterns
from governance.rules.tripwires.labelled import labelled_secrets
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.views import Reading, View, visible

_VISIBLE = Reading(visible)


def find_secret(text: str) -> Match | None:
    return next(secrets_in(text), None)


def secrets_in(text: str) -> Iterator[Match]:
    view = View(text, _VISIBLE)
    for label, pattern in _formats():
        if pattern.search(view.text):  # a quarter of the cost of an iterator that finds nothing
            for found in pattern.finditer(view.text):
                yield Match(label, *view.span(*found.span()))
    yield from labelled_secrets(view)


@cache
def _formats() -> list[tuple[str, re.Pattern[str]]]:
    return [(label, re.compile(pattern, re.ASCII)) for label, pattern in patterns.read("secret-formats")]
