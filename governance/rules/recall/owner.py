"""The ways to name a scope's owner, whose memories seldom name anyone: "Lives in Austin"."""

from collections.abc import Sequence
from itertools import dropwhile

from governance.rules import frozen, names, owners, subjects, text, wordlists
from governance.rules.recall.question import related

_POSSESSIVE = frozenset({"s", "my", "our"})
_OPENS_AS_ONE = owners.FIRST_PERSON | {"the"}
_BEFORE_A_RELATIVE = _OPENS_AS_ONE | _POSSESSIVE
_OPENING = 80  # characters
_ROLES = frozenset({subjects.USER, "customer", "client"})
_MOST = 2 / 3  # two people who talk have about half each
_FEWEST = 5  # memories from which that can be told
_UNNAMED = 0.1  # of theirs; with more like "Likes tea", the owner is somebody else

Naming = tuple[str, str | None, str | None]  # a memory's text, key and speaker


def names_of(scope: str | None, memories: Sequence[Naming], main_subject: str | None) -> tuple[str, ...]:
    """From a scope such as `users/ilse`, and from "Name is Ilse Marten" or else the main subject.

    Where two full names are given the scope is a team's, and neither is its owner.
    """
    # A named speaker may be one of several.
    found = [owners.owner_name(memory, key) for memory, key, speaker in memories if not owners.voice(speaker)]
    declared = [each for each in found if each]
    sure = [each.written for each in declared if each.is_stated] or [each.written for each in declared]
    is_another = main_subject and any(owners.introduces(each[0], [main_subject]) for each in memories)
    given = tuple(dict.fromkeys(sure)) or ((main_subject,) if main_subject and not is_another else ())
    full = [words for name in given if len(words := frozen.words(name)) > 1]
    is_one_person = not full or any(all(_shortens(each, longest) for each in full) for longest in full)
    last_part = (scope or "").rstrip("/").rpartition("/")[2].partition("@")[0]
    return (*(given if is_one_person else ()), *([last_part] if last_part else ()))


def _shortens(name: Sequence[str], longer: Sequence[str]) -> bool:
    """As "Jo Park" does "Joanna Lee Park"."""
    return name[-1] in longer and all(any(whole.startswith(word) for whole in longer) for word in name)


def is_most(count: int, unnamed: int, memories: int) -> bool:
    """Whether a scope is theirs that has so many about one subject, and so many that name nobody."""
    return memories >= _FEWEST and count > _MOST * memories and unnamed <= _UNNAMED * count


def is_called(name: str, owner_names: Sequence[str]) -> bool:
    """By role or name: "Ilse" is Ilse Marten, and "Ilse Berg" is not. Nor is "Marten", who may be family."""
    words = set(frozen.words(name.replace("_", " ")))
    known = filter(None, (frozen.words(each.replace("_", " ")) for each in owner_names))
    return names.key(name) in _ROLES or any(each[0] in words and words <= set(each) for each in known)


def opens_with_theirs(memory: str, about: Sequence[str]) -> bool:
    """Whether it opens with something of the owner's, as "Birthday is 3 May" and "Mother had surgery" do."""
    first = frozen.words(about[0])[:1] if about else []
    is_opening = bool(first) and frozen.words(memory[:_OPENING])[:1] == first
    return is_opening and text.is_ordinary(first[0]) and first[0] not in wordlists.words("titles")


def is_possessive(words: Sequence[str]) -> bool:
    return not _POSSESSIVE.isdisjoint(words)


def tells_of(memory: str, about: Sequence[str], speaker: str | None, owner_names: Sequence[str]) -> bool:
    """Whether a memory is about the owner, whatever else it names: "Works at Northwind Traders"."""
    if any(is_called(name, owner_names) for name in about):
        return True
    if owners.voice(speaker) in about:  # their "I" may be anyone's
        return False
    return not about or owners.topic(memory, about, speaker) is owners.Topic.OWNER


def leaves_open_who(memory: str, about: Sequence[str], speaker: str | None, key: str | None) -> bool:
    """As "Lives in Hull" and "I row" do, but no rule ("Never deploy on Fridays", "Refunds take a week")."""
    if owners.voice(speaker) in about:
        return False
    if owners.owner_name(memory, key):
        return True
    words = dropwhile(wordlists.words("adverbs").__contains__, frozen.words(memory[:_OPENING]))
    first, second, *_ = [*words, "", ""]
    is_told = text.lemma(first) != first and second not in wordlists.words("verbs")
    return owners.topic(memory, about, speaker) is owners.Topic.OWNER and (is_told or first in _OPENS_AS_ONE)


def another_in(memory: str, about: Sequence[str]) -> set[str]:
    """The terms for whom it opens with, if that is someone else: "Tom keeps bees", "My sister keeps bees"."""
    opening = dropwhile(_BEFORE_A_RELATIVE.__contains__, text.words(memory[:_OPENING]))
    if relative := related("relative") & {text.lemma(next(opening, ""))}:
        return set(relative)
    is_another = owners.topic(memory, about, None) is owners.Topic.SOMEBODY
    if not is_another or opens_with_theirs(memory, about) or owners.introduces(memory, about):
        return set()
    return set(text.terms(about[0]))
