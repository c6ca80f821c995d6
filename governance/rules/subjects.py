"""Who a memory is about, when its writer names nobody."""

from collections.abc import Iterator
from functools import cache

from governance.rules import text, wordlists

USER = "user"
_SENTENCES_READ = 16
_CHARACTERS_READ = 4096
_MOST_SUBJECTS = 8
_LONGEST_NAME = 8  # words
_LONGEST_NAME_CHARACTERS = 100
_LONGEST_OPENING = 8  # words before the comma of "In March, ..."
_FIRST_PERSON = frozenset({"i", "my", "me"})
_JOINERS = frozenset({"-", "'", "’", "&", "_", "."})


def read_subjects(memory: str, speaker: str | None = None) -> tuple[str, ...]:
    """The names that open its sentences, as written; failing that, the first full name in it."""
    sentences = [_Sentence(each) for each in text.sentences(memory[:_CHARACTERS_READ], _SENTENCES_READ)]
    found = [name for sentence in sentences for name in sentence.subjects(speaker)]
    if not found:
        found = [name for sentence in sentences for name in sentence.mentions(speaker)][:1]
    kept: dict[frozenset[str], str] = {}
    for name in found:
        words = frozenset(text.words(name)) - wordlists.words("titles")
        # "Ilse" and "Ms. Marten" go on about Ilse Marten.
        if len(name) <= _LONGEST_NAME_CHARACTERS and not any(words <= earlier for earlier in kept):
            kept[words] = " ".join(name.split())
    return tuple(kept.values())[:_MOST_SUBJECTS]


def full_names(passage: str) -> set[str]:
    """Every capitalised name of several words, wherever it stands."""
    return {name for each in text.sentences(passage) for name in _Sentence(each).full_names()}


class _Sentence:
    def __init__(self, sentence: str) -> None:
        self._text = sentence
        self._tokens = text.tokens(sentence)
        self._all_capitals = sentence.isupper()  # so they say nothing, and the dictionary decides

    def subjects(self, speaker: str | None) -> Iterator[str]:
        start = self._after_opening()
        if self._word(start) in _FIRST_PERSON:
            yield from [speaker] if speaker else []
            return
        start += self._word(start) == "the"
        if self._word(start) == USER and self._name_end(start) <= start + 1:
            yield USER
            return
        while (end := self._name_end(start)) > start and not self._is_plain_word(start, end):
            yield self._written(start, end)
            if self._word(end) != "and" and "," not in self._gap(end):
                return
            start = end + (self._word(end) == "and")

    def mentions(self, speaker: str | None) -> Iterator[str]:
        position = int(self._opens_with_verb())
        while position < len(self._tokens):
            end = self._name_end(position)
            if speaker and self._word(position) in _FIRST_PERSON:
                yield speaker
            elif end - position > 1 and self._word(position - 1) not in ("in", "to", "on", "the", "a"):
                yield self._written(position, end)
            position = max(end, position + 1)

    def full_names(self) -> Iterator[str]:
        position = 0
        while position < len(self._tokens):
            if (end := self._name_end(position)) - position > 1:
                yield self._written(position, end)
            position = max(end, position + 1)

    def _after_opening(self) -> int:
        """Past "Yesterday" or "In March,"."""
        if self._word(0) not in wordlists.words("sentence-openers"):
            return 0
        ahead = range(1, min(len(self._tokens), _LONGEST_OPENING + 1))
        comma = next((at for at in ahead if "," in self._gap(at) and not self._word(at).isdigit()), None)
        if self._word(0) in wordlists.words("stopwords") or self._name_end(1) == 1:
            return comma or 0 if self._word(1) not in _FIRST_PERSON else 1
        return 1

    def _name_end(self, start: int) -> int:
        first = self._word(start)
        if not self._is_capital(start) or first in _never_names():
            return start
        if first in wordlists.words("calendar") and not self._is_capital(start + 1):
            return start
        if self._all_capitals and text.is_ordinary(first) and first not in _name_heads():
            return start
        end = start + 1
        while end < min(len(self._tokens), start + _LONGEST_NAME) and self._continues_name(end):
            if self._all_capitals and self._is_prose(end, second=end == start + 1):
                break
            end += 1
        return end

    def _is_prose(self, at: int, second: bool) -> bool:
        """Among capitals. A name's second word may well be a plain one, as in "ANN CASTLE"."""
        word = self._word(at)
        if word in _never_names():
            return self._gap(at) not in _JOINERS
        return (
            word not in _name_heads() and text.is_ordinary(word) and (not second or text.lemma(word) != word)
        )

    def _continues_name(self, at: int) -> bool:
        word, before, gap = self._word(at), self._word(at - 1), self._gap(at)
        if gap in _JOINERS:
            return word not in wordlists.words("stopwords") or (gap == "-" and self._is_capital(at))
        abbreviated = len(before) == 1 or before in wordlists.words("titles")
        if gap.strip() not in ("", "&", "#", "." if abbreviated else ""):
            return False
        if word in wordlists.words("name-particles") and not self._is_capital(at):
            return self._is_capital(at + 1) or self._word(at + 1) in wordlists.words("name-particles")
        if word[0].isdigit():
            return text.lemma(before) in wordlists.words("numbered-things") or "#" in gap
        return self._is_capital(at) and word not in _FIRST_PERSON

    def _is_plain_word(self, start: int, end: int) -> bool:
        """A capital that only opens the sentence, as in "Prefers tea" and "Refunds take a week"."""
        if start:
            return False
        word, following = self._word(0), self._word(end)
        inflected = text.lemma(word) != word
        if self._opens_with_verb():
            return True
        if end > 1 or following in ("s", "and") or self._gap(1).strip() in (":", ","):
            return False
        if following in ("are", "were", "have", "do"):
            return True
        if following in wordlists.words("auxiliaries") | wordlists.words("adverbs"):
            return False
        if following in wordlists.words("stopwords") or not following:
            return following not in ("not", "no")
        return inflected and (text.lemma(following) == following or text.is_ordinary(word))

    def _opens_with_verb(self) -> bool:
        """As in "Uses Python", which agents write of the scope's owner."""
        base = text.lemma(self._word(0))
        return base != self._word(0) and base in wordlists.words("verbs")

    def _word(self, at: int) -> str:
        return self._tokens[at].word if 0 <= at < len(self._tokens) else ""

    def _is_capital(self, at: int) -> bool:
        return at < len(self._tokens) and self._text[self._tokens[at].start].isupper()

    def _gap(self, at: int) -> str:
        """What stands between a word and the one before it."""
        if not 0 < at < len(self._tokens):
            return ""
        return self._text[self._tokens[at - 1].end : self._tokens[at].start]

    def _written(self, start: int, end: int) -> str:
        """Without the "Call" or "Nurse" before a full name."""
        while (
            end - start > 2
            and self._word(start) in wordlists.words("name-leads")
            and self._gap(start + 1).isspace()
        ):
            start += 1
        return self._text[self._tokens[start].start : self._tokens[end - 1].end]


@cache
def _name_heads() -> frozenset[str]:
    return wordlists.words("titles") | wordlists.words("numbered-things")


@cache
def _never_names() -> frozenset[str]:
    return wordlists.words("stopwords") | wordlists.words("sentence-openers") | wordlists.words("never-names")
