"""Writes that a person should see before they are remembered: orders to a model, credentials and floods."""

from collections.abc import Iterable, Iterator
from itertools import islice

from governance.rules.tripwires.injection import find_injection, injections
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.secrets import find_secret, secrets_in

__all__ = ["Match", "find_all", "find_injection", "find_secret"]


def find_all(
    text: str, phrases: Iterable[str] = (), at_most: int | None = None
) -> Iterator[tuple[str, Match]]:
    """The hits with their reason codes, `at_most` of each kind, in no order. Hits may overlap."""
    for code, matches in (("injection", injections(text, phrases)), ("secret", secrets_in(text))):
        yield from ((code, match) for match in islice(matches, at_most))
