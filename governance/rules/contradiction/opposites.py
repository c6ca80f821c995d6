"""The same clause with an opposite in it: "prefers dark mode" and "prefers light mode"."""

from collections.abc import Iterator
from functools import cache

from governance.rules import wordlists
from governance.rules.contradiction.claims import Check, Claim, rivalry, share_nothing
from governance.rules.contradiction.clause import Clause

# One can like hot drinks and cold drinks, but not be, or prefer, both.
_EXCLUSIVE_VERBS = frozenset({"be", "prefer", "want"})


@cache
def _sides() -> dict[str, tuple[int, int]]:
    return {
        word: (scale, side)
        for scale, line in enumerate(wordlists.lines("contradiction/opposites"))
        for side, words in enumerate(line.split("/"))
        for word in words.split()
    }


def _claims(clause: Clause) -> Iterator[Claim]:
    if clause.denial or (clause.tense == "past" and clause.verb == "be"):
        return
    content = [clause.predicate[0], *clause.content]
    for word in content if clause.verb in _EXCLUSIVE_VERBS else content[:1]:
        if found := _sides().get(word.form) or _sides().get(word.lemma):
            rest = " ".join(other.lemma for other in (*clause.opening, *content) if other is not word)
            yield rivalry(f"{found[0]} {rest}", [str(found[1])], [word])


CHECK = Check("opposites", "“{new}” is the opposite of “{old}”.", _claims, share_nothing)
