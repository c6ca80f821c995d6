"""Whether words that spell a name are used as one: "May" or "may", "Ann Lee" or "Ann, Lee and Bram".

Only the text is read, never the name as it was given, so that a marker's hash leads to the same answer.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from governance.rules import text, wordlists
from governance.rules.frozen import Token

_DIVIDES = re.compile(r"[.!?;:…/]\W{0,8}\s|\s[-–—*•/+]|[&|—]")
_ENDS_A_SENTENCE = re.compile(r"[.!?:\n•]")
_VOWEL = re.compile("[aeiouy]")
_LISTING = frozenset({"and", "or"})
_FINITE = frozenset({"is", "was", "has", "had", "does", "did", "will", "would", "can", "cannot", "should"})
_ARTICLES = frozenset({"a", "an", "the", "this", "that", "my", "your", "his", "her", "our", "their"})
_NEARBY = 80  # characters
_LONGEST = 3  # words: a longer run does not come about by chance


@lru_cache(16_384)
def is_plain_word(word: str) -> bool:
    """Whether it also means something other than a person."""
    if len(word) < 2 or not word.isalpha():
        return False
    if any(word in wordlists.words(each) for each in ("word-names", "calendar", "stopwords", "auxiliaries")):
        return True
    # The dictionary knows "Mark" and "Bill" as names, and as verbs too.
    as_verb = (word.removesuffix("e") + ending for ending in ("ed", "ing"))
    return text.is_ordinary(word) or all(text.lemma(each) in (word, f"{word}ing") for each in as_verb)


class Run:
    """Some consecutive words of a passage, and what stands around them."""

    def __init__(self, passage: str, tokens: Sequence[Token], start: int, end: int) -> None:
        self._passage, self._tokens, self._start, self._end = passage, tokens, start, end

    def word(self, at: int) -> str:
        return self._tokens[at].word if 0 <= at < len(self._tokens) else ""

    def gap(self, at: int) -> str:
        """What stands before a word."""
        if not 0 < at < len(self._tokens):
            return ""
        return self._passage[self._tokens[at - 1].end : self._tokens[at].start]

    def is_capital(self, at: int) -> bool:
        return 0 <= at < len(self._tokens) and self._passage[self._tokens[at].start].isupper()

    @property
    def nearby(self) -> str:
        """Enough of the passage to tell whether its capitals mean anything."""
        start = self._tokens[self._start].start
        return self._passage[max(0, start - _NEARBY) : start + _NEARBY]

    def is_doubtful(self) -> bool:
        size = self._end - self._start
        words = [self.word(at) for at in range(self._start, self._end)]
        if size == len(self._tokens) or size > _LONGEST or not all(map(str.isalpha, words)):
            return False
        if size == 1:
            return self._is_no_name()
        inside = range(self._start + 1, self._end)
        if any(map(self._divides, inside)):
            return True
        spaced = all(self.gap(at)[-1:].isspace() for at in inside)
        return spaced and not self.is_capital(self._end - 1) and all(map(is_plain_word, words))

    def is_a_pair(self) -> bool:
        """Two people, as in "Chris & Paul" and "Chris/Paul", unless a firm is called that."""
        in_a_path = "/" in self.gap(self._start) + self.gap(self._end)
        return any(
            "&" in self.gap(at) or (self.gap(at) == "/" and self.is_capital(at) and not in_a_path)
            for at in range(self._start + 1, self._end)
        )

    def _divides(self, at: int) -> bool:
        gap, before = self.gap(at), self.word(at - 1)
        if "," in gap:
            return gap.strip() != "," or self._is_in_a_list() or self._spans_two_clauses()
        shortened = len(before) == 1 or before in wordlists.words("titles") or not _VOWEL.search(before)
        if gap.strip() == "." and shortened and before.isascii():
            return False
        return _DIVIDES.search(gap) is not None

    def _is_in_a_list(self) -> bool:
        start, end = self._start, self._end
        if self.word(end) in _LISTING:
            return self.is_capital(end + 1) or not self.is_capital(start)
        if self.gap(end).strip() in (",", "&"):
            return self.is_capital(end)
        return self.gap(start).strip() == "," and self.is_capital(start - 1)

    def _spans_two_clauses(self) -> bool:
        """As in "After meeting Ann, Lee left"."""
        led = self.word(self._start - 1) in wordlists.words("name-leads")
        return not (self._opens() or led) and self._has_a_verb()

    def _opens(self) -> bool:
        return self._start == 0 or _ENDS_A_SENTENCE.search(self.gap(self._start)) is not None

    def _has_a_verb(self) -> bool:
        """Whether the next word says what this one does."""
        at = self._end + (self.word(self._end) in wordlists.words("adverbs"))
        verb = self.word(at)
        if not self.gap(self._end).isspace() or (self.is_capital(at) and not self.nearby.isupper()):
            return False
        inflected = verb not in wordlists.words("stopwords") and text.lemma(verb) != verb
        if self.word(at + 1) in ("are", "were", "have"):  # "Rose bushes are"
            return False
        return verb in _FINITE or (inflected and not verb.endswith("ing"))

    def _is_no_name(self) -> bool:
        at = self._start
        word, before = self.word(at), self.word(at - 1) if self.gap(at).strip() in ("", ".") else ""
        owns = self.word(at + 1) == "s" and self.gap(at + 1) in ("'", "’")
        if before == "in" and not owns:  # a place or a month
            return word.isascii()
        if not is_plain_word(word):
            return False
        if before in wordlists.words("titles") or self.gap(at + 1) == "@" or self.gap(at).endswith("@"):
            return not (self.is_capital(at) or "@" in self.gap(at) + self.gap(at + 1))
        if not self.is_capital(at) or (before in _ARTICLES and not self._opens()):
            return True
        if word in wordlists.words("calendar"):
            return not self._is_no_date(owns)
        if self._opens() or self.nearby.isupper():
            return not (owns or self._has_a_verb() or self._is_label() or self._is_paired())
        return False

    def _is_no_date(self, owns: bool) -> bool:
        at = self._start
        if self.word(at - 1).isdigit() or self.word(at + 1)[:1].isdigit():
            return False
        led = text.lemma(self.word(at - 1)) in wordlists.words("name-leads") | {"with", "named"}
        # A month is, has and will be as well as a person: "June was wet".
        acts = self._opens() and (owns or self._has_a_verb()) and self.word(at + 1) not in _FINITE
        return acts or (led and self.gap(at).isspace()) or self._is_label()

    def _is_label(self) -> bool:
        """A speaker's, in a transcript."""
        return self._opens() and self.gap(self._end).startswith(":") and self.word(self._end) in ("i", "my")

    def _is_paired(self) -> bool:
        return self.word(self._end) == "and" and self.is_capital(self._end + 1)
