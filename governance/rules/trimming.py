"""The shorter sentences that a sentence proves, by the few cuts that cannot change what is left."""

import re

from governance.rules import sentence
from governance.rules.sentence import Word, Words

# Over one letter a word, see `_letter`. Only what happened keeps true without its time, place and role:
# "is vegetarian on Mondays" does not.
_OF_AN_EVENT = re.compile(r"(?:p(?:d+|N+)|sa(?:w|N){1,3}|y)+")
_OF_ANYTHING = re.compile(r"Sd|nN+|,?&I.+|,?b.{2,}")
_LETTERS = {
    **dict.fromkeys(("in", "on", "at"), "p"),
    **dict.fromkeys(("a", "an"), "a"),
    **dict.fromkeys(("named", "called"), "n"),
    **dict.fromkeys(("yesterday", "today"), "y"),
    **{"as": "s", "since": "S", "and": "&", "i": "I", "because": "b", ",": ","},
}
_SHORTEST = 2  # words


def trims(words: Words) -> list[Words]:
    """The words themselves, then each safe start of them."""
    if len(words) > sentence.LONGEST or any(map(_binds, words)):
        return [words]
    letters = "".join(map(_letter, words))
    return (
        [words]
        + [
            words[:cut]
            for cut in range(_SHORTEST, len(words))
            if letters[cut - 1] in "wNd"
            and letters[cut] not in "wNdxa"  # nothing that can be dropped starts so
            and (_says_more(words[:cut], letters[cut:]) or _places_event(words[:cut], letters[cut:]))
        ]
    )


def _binds(word: Word) -> bool:
    is_superlative = not word.is_name and word.form.endswith("est")
    return (
        is_superlative
        or word.form in ('"', ":", "(")
        or word.lemma_among("attitudes")
        or word.among("hedges", "negators", "limiters", "retractions")
    )


def _says_more(kept: Words, dropped: str) -> bool:
    if dropped.lstrip(",").startswith("&"):  # "Noor and I own a boat" is one clause
        return kept[0].form == "i" and bool(_OF_ANYTHING.fullmatch(dropped))
    return bool(_OF_ANYTHING.fullmatch(dropped))


def _places_event(kept: Words, dropped: str) -> bool:
    verb = next((word for word in kept[1:] if not word.is_name), None)
    happened = (
        verb is not None and sentence.is_past(verb) and not any(word.among("auxiliaries") for word in kept)
    )
    return happened and bool(_OF_AN_EVENT.fullmatch(dropped))


def _letter(word: Word) -> str:
    """d: a date or time. N: a name. w: any other word that carries meaning. x: a mark, or grammar."""
    if word.figure:
        return "d" if word.figure.kind in ("date", "time") else "w"
    if word.is_name:
        return "N"
    return _LETTERS.get(word.form) or ("w" if word.form.isalpha() and not word.among("stopwords") else "x")
