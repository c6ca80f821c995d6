"""Whose scope it is. Agents keep one scope for each user, and seldom name them: "Lives in Austin"."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from governance.rules import doubts, frozen, subjects, text, wordlists
from governance.rules.grounding.statements import is_unnamed

_OWNER = r"(?:(?:the )?(?:user|customer|client)(?:['’]s)?|my)"
_NAMING = re.compile(  # without "is", "Called Dr. Patel" is a phone call
    rf"(?P<stated>(?:{_OWNER} )?(?:(?:(?:full|legal|real) )?name(?: is\b|:| =)|is (?:called|named)\b))"
    rf"|(?P<familiar>(?:{_OWNER} )?(?:(?:first|given|preferred) name|nickname)(?: is\b|:| =)|my name['’]s"
    rf"|(?:{_OWNER} |i )?(?:go(?:es)? by|(?:prefers?|likes?|wants?) to be called|call me)\b)"
    r"|(?:the )?user,(?![^,]*(?:,? and |, (?-i:[A-Z])))"  # but not "User, Bram and Ilse went sailing"
    r"|(?:the )?user(?: is\b|:| \()|i am\b|i['’]m\b",
    re.IGNORECASE,
)
_RELATION = re.compile(r"(?: is| was|,| \() ?(?:(?:the )?user['’]s|my) (?!(?:\w+ )?name\b)", re.IGNORECASE)
_GREETING = re.compile(r"^\w+[,!] (?=I|[Mm]y )")  # "Hi, I'm Mei"
_NAME_KEY = re.compile(r"(?:(?:user|profile)[\W_])?(?:(?:full|legal|display)[\W_]?)?name", re.IGNORECASE)
_NAME_ENDS = re.compile(r"[,;()]|\s(?:and|but|from|who)\s")
FIRST_PERSON = frozenset({"i", "my", "user"})
_OPENING = 200  # characters


class Topic(Enum):
    OWNER = "owner"  # "Lives in Austin", "The user has epilepsy"
    NOBODY = "nobody"  # "Birthday is 3 May", "The lift is broken"
    SOMEBODY = "somebody"  # "Corvin Hale owns a bookshop"


class OwnerName(NamedTuple):
    written: str
    is_stated: bool  # surely a name, as that of "User is Roman Catholic" is not
    is_familiar: bool  # too slight to tell people apart by: "Goes by Teo"


def names_no_subject(its_subjects: Sequence[str]) -> bool:
    return all(frozen.name_key(each) == subjects.USER for each in its_subjects)


def voice(speaker: str | None) -> str | None:
    """The speaker, if that is a name and no role."""
    if not speaker or is_unnamed(speaker) or text.canonical(speaker) in wordlists.words("speaker-roles"):
        return None
    return speaker


def topic(memory: str, its_subjects: Sequence[str], speaker: str | None) -> Topic:
    opening = memory[:_OPENING]
    words = frozen.words(opening)
    first, second, *_ = [*words[words[:1] == ["the"] :], "", ""]
    if not names_no_subject(its_subjects):
        if tuple(its_subjects) != subjects.read_subjects(memory, speaker):
            return Topic.SOMEBODY  # its writer says so
        opens = frozen.words(its_subjects[0])
        if opens[:1] == [first] and not _opens_without_a_subject(first, words):
            plain = all(text.is_ordinary(word) for word in opens) and first not in wordlists.words("titles")
            is_thing = plain and len(opens) == 1 and second in ("is", "are")  # "Bill likes tea" is a person
            return Topic.NOBODY if is_thing else Topic.SOMEBODY
    if first in FIRST_PERSON and not second[:1].isdigit():
        return Topic.OWNER
    return Topic.OWNER if _opens_without_a_subject(first, words) else Topic.NOBODY


def _opens_without_a_subject(first: str, words: list[str]) -> bool:
    if words[:1] != [first] or first in wordlists.words("word-names"):
        return False
    if first in wordlists.words("auxiliaries") | wordlists.words("adverbs"):
        return True
    base = text.lemma(first)
    past = first.endswith("ed") and text.is_ordinary(first)  # not "Jared"
    acts = len(words) > 1 and words[1] in wordlists.words("auxiliaries")  # "Plans are", "Ted was"
    return base != first and (base in wordlists.words("verbs") or past) and not acts


def is_impersonal(memory: str, its_subjects: Sequence[str]) -> bool:
    """Whether it surely is about no other person. Of text that is not English, that cannot be told."""
    words = [
        word for each in (*its_subjects, *frozen.words(memory[:_OPENING])[:2]) for word in frozen.words(each)
    ]
    return all(text.is_ordinary(word) or word in wordlists.words("stopwords") for word in words)


def owner_name(memory: str, key: str | None) -> OwnerName | None:
    """The name that a memory gives its scope's owner: "User's name is Ilse Marten"."""
    opening = _GREETING.sub("", memory[:_OPENING].strip())
    naming, is_keyed = _NAMING.match(opening), bool(key and _NAME_KEY.fullmatch(key))
    if not (naming or is_keyed) or not (name := _name_at_start(opening[naming.end() if naming else 0 :])):
        return None
    is_familiar = bool(naming and naming["familiar"])
    is_stated = is_keyed or is_familiar or bool(naming and naming["stated"])
    first, *more = frozen.words(name)
    if not (is_stated or more) and doubts.is_plain_word(first):  # "User is Catholic"
        return None
    return OwnerName(name, is_stated, is_familiar)


def introduces(memory: str, its_subjects: Sequence[str]) -> bool:
    """Whether it sets its subject apart from the scope's owner: "Tom is the user's son"."""
    if names_no_subject(its_subjects):
        return False
    return bool(_RELATION.match(memory[:_OPENING].partition(its_subjects[0])[2]))


def _name_at_start(rest: str) -> str | None:
    name = _NAME_ENDS.split(rest, maxsplit=1)[0].strip(" .\"'“”")
    tokens = frozen.tokens(name)
    if not tokens or tokens[0].word.isdigit():  # "I'm 68"
        return None
    if any(token.word == "s" for token in tokens):  # "User is Ilse Marten's brother"
        return None
    particles = wordlists.words("name-particles")
    is_prose = any(name[each.start].islower() and each.word not in particles for each in tokens)
    return None if is_prose else name
