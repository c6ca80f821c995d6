"""A memory as the models are given it: they see one text, and must be told whom it is about."""

import re
from collections.abc import Iterable

from governance.rules import names, text
from governance.rules.recall import owner
from governance.rules.recall.focusing import Focus
from governance.rules.recall.reading import Candidate

_USER = "User"
_SELF = frozenset({"i", "my", "we", "our", "user"})
_KEYED_WORDS = 4  # fewer say nothing without their key: "plan: Team"


def as_written(said: str, candidate: Candidate, focused: Focus) -> str:
    """The scope's owner is called what the question calls them."""
    said = _with_key(said, candidate)
    owner_as = next((party.name for party in focused.parties if party.is_owner), None)
    if not candidate.is_owners:
        if focused.asks_of_owner and owner.opens_with_theirs(said, candidate.subjects):
            return f"{owner_as or _USER}'s {said[0].lower()}{said[1:]}"
        return _of(candidate.subjects[0], said) if candidate.subjects else said
    name = owner_as or _USER
    if not owner_as and not _SELF.isdisjoint(text.words(said)[:1]):
        return said
    theirs = [each for each in candidate.subjects if owner.is_called(each, focused.owner_names)]
    if owner_as and names.key(owner_as) != names.key(_USER):
        said = _replaced(said, dict.fromkeys(["The user", "the user"], name))
    return _of(name, _replaced(said, dict.fromkeys([_USER, *theirs], name)))


def as_about(name: str, said: str, candidate: Candidate) -> str:
    """Someone else's memory, as if it were about the one who is named."""
    said = _with_key(said, candidate)
    if candidate.subjects:
        said = _replaced(said, {candidate.subjects[0]: name, name: candidate.subjects[0]})
    return _of(name, said)


def _with_key(said: str, candidate: Candidate) -> str:
    return f"{candidate.key}: {said}" if candidate.key and len(said.split()) < _KEYED_WORDS else said


def _of(name: str, said: str) -> str:
    return said if set(text.words(said)) & set(names.key(name).split()) else f"{name}: {said}"


def _replaced(said: str, exchange: dict[str, str]) -> str:
    return re.sub(rf"(?<!\w)(?:{_either(exchange)})(?!\w)", lambda match: exchange[match[0]], said)


def _either(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
