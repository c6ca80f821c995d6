"""Whether two memories can be about the same person or thing."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from governance.rules import names, subjects
from governance.rules import text as plain
from governance.rules.grounding.statements import is_unnamed


class Relation(Enum):
    SAME = "same"
    MAYBE_OTHER = "maybe other"  # their subjects differ, but were only read from the text
    OTHER = "other"


class About(NamedTuple):
    names: list[frozenset[str]]  # the words of each; none for the scope's owner
    given: bool  # its writer named them, and the text does not
    words: frozenset[str]
    speaker: str  # empty for the scope's owner


def about(text: str, its_subjects: Sequence[str], speaker: str | None) -> About:
    """A memory with no subject, or about "User", is about its scope's owner."""
    named = [frozenset(plain.words(each)) for each in its_subjects if names.key(each) != subjects.USER]
    given = bool(named) and tuple(its_subjects) != subjects.read_subjects(text, speaker)
    voice = "" if not speaker or is_unnamed(speaker) else names.key(speaker)
    return About(named, given, frozenset(plain.words(text)), voice)


def relation(one: About, other: About) -> Relation:
    """The owner may be anyone who is named, and "Ilse" may be Ilse Marten."""
    if not (one.names and other.names) or any(a <= b or b <= a for a in one.names for b in other.names):
        return Relation.SAME
    if any(name <= other.words for name in one.names) or any(name <= one.words for name in other.names):
        return Relation.SAME
    return Relation.OTHER if one.given and other.given else Relation.MAYBE_OTHER


def is_surely_same(one: About, other: About) -> bool:
    """Both name the same parties; or neither names any, and one speaker said both."""
    if not (one.names or other.names):
        return one.speaker == other.speaker
    return set(one.names) == set(other.names)
