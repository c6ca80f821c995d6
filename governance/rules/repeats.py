"""Whether a text repeats another. The index only finds candidates: those with one `canonical` form."""

import re
import unicodedata

from governance.rules.frozen import canonical

_WORD = re.compile(r"[A-Za-z0-9_/\\@Ω]+")
_ASKS = re.compile(r"[?؟][\s.!?؟]*\Z")
# A bit is not a byte, nor milli mega.
_UNIT = re.compile(r"[kmgtp]?i?b(?:ps|its?|/s)?|m(?:[gmlsvawjnΩ]|[wa]h|hz|pa|sv)", re.IGNORECASE)
_CODE_OR_PATH = re.compile(r"[\d_/\\]")
_CASELESS = re.compile(r"\d+(?:st|nd|rd|th|s|[ap]m)?|.*@.*", re.IGNORECASE)
_ENDING = 16  # characters in which a question mark is sought


def same_text(ours: str, theirs: str) -> bool:
    """Form, spacing, case and final punctuation aside, except where they carry meaning."""
    if ours == theirs:
        return True
    if canonical(ours) != canonical(theirs):
        return False
    ours, theirs = (unicodedata.normalize("NFKC", each).rstrip() for each in (ours, theirs))
    if _asks(ours) != _asks(theirs):
        return False
    our_words, their_words = _WORD.findall(ours), _WORD.findall(theirs)
    if _exact(our_words) != _exact(their_words):
        return False
    # "postgresql" is PostgreSQL typed in haste, but userId and userID were both meant.
    our_humps, their_humps = _humped(our_words), _humped(their_words)
    return all(our_humps[word] == their_humps[word] for word in our_humps.keys() & their_humps.keys())


def _asks(text: str) -> bool:
    return _ASKS.search(text[-_ENDING:]) is not None


def _exact(words: list[str]) -> list[str]:
    """Codes, paths and units, whose case is part of them."""
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if (_CODE_OR_PATH.search(word) and not _CASELESS.fullmatch(word))
        or (before.isdecimal() and _UNIT.fullmatch(word))
    ]


def _humped(words: list[str]) -> dict[str, str]:
    return {word.lower(): word for word in words if not (word[1:] == word[1:].lower() or word.isupper())}
