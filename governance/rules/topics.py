"""What keeps an NLI model from its commonest mistake: taking two different facts for a contradiction."""

from collections.abc import Iterable

from governance.rules import text as plain
from governance.rules import wordlists

_CHARACTERS_READ = 4096


def without_names(text: str, subjects: Iterable[str]) -> str:
    """With "I" for each run of its subjects' words, as a shared name makes any two texts look alike."""
    text, end = text[:_CHARACTERS_READ], 0
    pieces: list[str] = []
    names = {word for subject in subjects for word in plain.words(subject)}
    for token in plain.tokens(text):
        between = text[end : token.start]
        if token.word in names:
            if not pieces or between.strip():
                pieces += [between, "I"]
            end = token.end
        elif pieces and token.word == "s" and between in ("'", "’"):
            pieces[-1], end = "my", token.end
    return "".join(pieces) + text[end:]


def can_oppose(first: str, second: str) -> bool:
    """A taste is contradicted only by a denial or an aversion: who likes tacos may also love dogs."""
    return denies(first) or denies(second) or not (_has("tastes", first) or _has("tastes", second))


def denies(text: str) -> bool:
    return _has("aversions", text)


def _has(wordlist: str, text: str) -> bool:
    listed = wordlists.words(wordlist)
    return any(word in listed or plain.lemma(word) in listed for word in plain.words(text[:_CHARACTERS_READ]))
