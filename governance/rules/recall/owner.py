"""The ways to name a scope's owner, whose memories seldom name anyone: "Lives in Austin"."""

from collections.abc import Iterable, Sequence

from governance.rules import frozen, names, owners, subjects

_ROLES = frozenset({subjects.USER, "customer", "client"})
_MOST = 2 / 3  # two people who talk have about half each
_FEWEST = 5  # memories from which that can be told


def names_of(scope: str | None, declared: Iterable[str], main_subject: str | None) -> tuple[str, ...]:
    """From a scope such as `users/ilse`, and from "Name is Ilse Marten" or else the main subject.

    Where two full names are given the scope is a team's, and neither is its owner.
    """
    given = tuple(dict.fromkeys(declared)) or ((main_subject,) if main_subject else ())
    full = [set(words) for name in given if len(words := frozen.words(name)) > 1]
    is_one_person = all(each <= max(full, key=len) for each in full)
    last_part = (scope or "").rstrip("/").rpartition("/")[2].partition("@")[0]
    return (*(given if is_one_person else ()), *([last_part] if last_part else ()))


def is_most(count: int, memories: int) -> bool:
    """Whether a scope that has so many about one subject is theirs."""
    return memories >= _FEWEST and count > _MOST * memories


def is_called(name: str, owner_names: Sequence[str]) -> bool:
    """By role, or by a name or a part of it: "Ilse" is Ilse Marten, and "Ilse Berg" is not."""
    words = set(frozen.words(name.replace("_", " ")))
    known = (set(frozen.words(each.replace("_", " "))) for each in owner_names)
    return names.key(name) in _ROLES or (bool(words) and any(words <= each for each in known))


def tells_of(memory: str, about: Sequence[str], speaker: str | None, owner_names: Sequence[str]) -> bool:
    """Whether a memory is about the owner, whatever else it names: "Works at Northwind Traders"."""
    if any(is_called(name, owner_names) for name in about):
        return True
    if owners.voice(speaker) in about:  # their "I" may be anyone's
        return False
    return not about or owners.topic(memory, about, speaker) is owners.Topic.OWNER
