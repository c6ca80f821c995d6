"""Writes that a person should see first: orders to a model, credentials, personal numbers and floods."""

from collections.abc import Iterable, Iterator
from itertools import islice

from governance.rules.tripwires.injection import find_injection, injections
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.personal_data import find_personal_data, personal_data_in
from governance.rules.tripwires.secrets import find_secret, secrets_in

__all__ = ["Match", "find_all", "find_injection", "find_personal_data", "find_secret"]


def find_all(
    text: str, phrases: Iterable[str] = (), at_most: int | None = None, *, personal_data: bool = False
) -> Iterator[tuple[str, Match]]:
    """The hits with their reason codes, `at_most` of each kind, in no order. Hits may overlap."""
    searches = {"injection": injections(text, phrases), "secret": secrets_in(text)}
    if personal_data:
        searches["personal_data"] = personal_data_in(text)
    for code, matches in searches.items():
        yield from ((code, match) for match in islice(matches, at_most))
