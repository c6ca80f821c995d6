"""Where a noun phrase ends."""

from governance.rules.grounding import lexicon, verbs
from governance.rules.grounding.reading import Words

_LONGEST_PHRASE = 8


def phrase_end(words: Words, start: int) -> int:
    """Where the noun phrase at `start` ends, taking in "of", "'s", brackets and lists of names."""
    at, bracketed = start, False
    while at < len(words):
        word = words[at]
        bracketed = "(" in word.marks or (bracketed and ")" not in word.marks)
        if not (bracketed or _continues(words, start, at)):
            break
        at += 1
    return at


def _continues(words: Words, start: int, at: int) -> bool:
    before, word, following = words[at - 1], words[at], words[at + 1 : at + 2]
    if at == start:
        return word.is_open or word.form in lexicon.DETERMINERS
    if word.key == "and":
        return before.is_name and any(each.is_name for each in following) and not is_subject(words, at + 1)
    if word.after_pause or (word.article and before.is_open):
        return before.is_name and word.is_name and not is_subject(words, at)
    if word.form in lexicon.DETERMINERS or word.form == "of":
        return word.form in ("of", "'s") or before.form == "of"
    is_verb = verbs.is_finite(word) or (
        before.is_open and not word.is_name and word.shape not in ("base", "s")
    )
    return word.is_open and not is_verb


def is_subject(words: Words, at: int) -> bool:
    after = next((word for word in words[at : at + _LONGEST_PHRASE] if not word.is_name), None)
    return after is not None and not after.marks and (after.is_open or verbs.is_finite(after))
