"""Writes that a person should see before they are remembered: orders to a model, credentials and floods."""

from collections.abc import Iterable, Iterator

from governance.rules.tripwires.injection import find_injection, injections
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.secrets import find_secret, secrets_in

__all__ = ["Match", "find_all", "find_injection", "find_secret"]


def find_all(text: str, phrases: Iterable[str] = ()) -> Iterator[tuple[str, Match]]:
    """Every hit with its reason code, in no order. Hits may overlap."""
    yield from (("injection", match) for match in injections(text, phrases))
    yield from (("secret", match) for match in secrets_in(text))
