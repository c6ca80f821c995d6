"""Private keys and credentials that can be told by their format. Nothing is guessed from randomness."""

import re
from functools import cache

from governance.rules.tripwires import patterns
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.views import Reading, View, visible

_VISIBLE = Reading(visible)


def find_secret(text: str) -> Match | None:
    view = View(text, _VISIBLE)
    for label, pattern in _formats():
        if found := pattern.search(view.text):
            return Match(label, *view.span(*found.span()))
    return None


@cache
def _formats() -> list[tuple[str, re.Pattern[str]]]:
    return [(label, re.compile(pattern, re.ASCII)) for label, pattern in patterns.read("secret-formats")]
