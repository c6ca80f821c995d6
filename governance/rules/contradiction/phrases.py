"""Noun phrases, and what the checks need to know of a clause's time."""

from collections.abc import Sequence

from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.words import Word

ARTICLES = frozenset({"a", "an", "the"})
CHANGES = frozenset({"move", "relocate", "settle", "get", "start", "begin", "switch", "upgrade", "downgrade"})
_ENDS_PHRASE = frozenset({"since", "near", "during", "every", "until", "after", "before"})
_LONGEST = 6  # words


def noun_phrase(words: Sequence[Word]) -> list[Word]:
    """The noun phrase that opens `words`, without its article."""
    found: list[Word] = []
    for word in words[:_LONGEST]:
        if found and (word.gap == "," or not word.is_content or word.form in _ENDS_PHRASE):
            break
        if word.is_content:
            found.append(word)
        elif word.form not in ARTICLES:
            break
    return found


def is_description(words: Sequence[Word]) -> bool:
    """Whether `words` open like "a bank" or "the city", which may well be any named one."""
    return len(words) > 1 and words[0].form in ARTICLES and not words[1].capital


def is_name(clause: Clause, words: Sequence[Word]) -> bool:
    """Whether `words` open with a name, unlike "fear" in "Ilse lives in fear" and "the Pro plan"."""
    phrase = noun_phrase(words)
    if not phrase or phrase[0].is_number or is_description(words):
        return False
    if words[0].form in ARTICLES:
        return phrase[-1].capital
    return not clause.cased or any(not word.written.islower() for word in phrase)


def holds_now(clause: Clause) -> bool:
    """A change such as "moved to Leeds" tells of the present too, unless it is dated."""
    if clause.denial or clause.tense != "past":
        return not clause.denial and clause.tense == "present"
    dated = any(word.is_number or word.form == "ago" for word in (*clause.opening, *clause.predicate))
    return clause.verb in CHANGES and not dated
