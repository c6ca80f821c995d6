"""What the checks have in common: the claims they draw from a clause, and the clash they report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.words import Word


@dataclass(frozen=True, slots=True)
class Claim:
    """One thing a clause says. It is compared with the claims whose `topic` is its `against`."""

    topic: str
    against: str
    values: frozenset[str]
    words: tuple[Word, ...]
    about_party: bool = False  # rather than the party's possession
    opponent: str | None = None  # the party of the claims it is compared with, if not its own


def rivalry(topic: str, values: Iterable[str], words: Iterable[Word], about_party: bool = False) -> Claim:
    """A claim that competes with others on the same topic."""
    return Claim(topic, topic, frozenset(values), tuple(words), about_party)


def share_nothing(new: Claim, old: Claim) -> bool:
    return new.values.isdisjoint(old.values)


class Check(NamedTuple):
    kind: str
    message: str  # with {new} and {old}
    claims: Callable[[Clause], Iterable[Claim]]
    conflict: Callable[[Claim, Claim], bool]


class Clash(NamedTuple):
    """The words are as each text has them."""

    kind: str
    new_words: tuple[str, ...]
    old_words: tuple[str, ...]
    message: str
