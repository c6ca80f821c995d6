"""What may mean a person, short of their name: "Mr Berg", "T. Berg", "tberg@", "Thomas Berg", "Tomas"."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from governance.rules import doubts, frozen, names, phones, spellings, wordlists
from governance.rules.names import Contacts, Matcher, Span
from governance.rules.spellings import Reading
from governance.rules.why import Why

_SHORTEST_HANDLE = 4  # letters
_SHORTEST_SOUND = 4  # consonants of a whole name
_LONGEST_SOUNDED = 8  # words, or characters of a script without spaces
_ORDER = list(Why)
_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\d_]\.[ -]?){1,3}[^\W\d_]\b(?!\.?\w)")


class Clues(Matcher):
    """Finds all that a `Matcher` does and all that only may be them, and says which it was."""

    def __init__(
        self, known: Iterable[str], others: Iterable[str] = (), contacts: Iterable[str] = ()
    ) -> None:
        self._contacts = Contacts(contacts)
        self._known = known = list(known)
        super().__init__(known, filter(self.is_someone_else, others))
        self._people = [words for name in known for words in names.spelt_out(name) if len(words) > 1]
        pieces = self.parts | {word for words in self._people for word in words}
        self._pieces = set(filter(_stands_alone, pieces))
        self._endings = {number.ending for number in self.numbers}

    @cached_property
    def handles(self) -> set[str]:
        """User names as firms make them: "tberg", "bergt", "tomasb", "tomasberg"."""
        found = set()
        for first, *middle, last in self._people:
            initials = first[0] + "".join(word[0] for word in middle)
            for surname in {last, "".join([*middle, last]), *middle}:
                found |= {first[0] + surname, surname + first[0], first + surname, surname + first}
            found |= {
                initials + last,
                first + last[0],
                first + "".join(middle),
                last + first + "".join(middle),
            }
        long = {each for each in found if len(each) >= _SHORTEST_HANDLE}
        return {each for each in long - self._pieces if not doubts.is_plain_word(each)}

    @cached_property
    def sought(self) -> set[str]:
        """Words of which a text with a clue holds at least one, as it is written or in Latin letters."""
        single = {word for form in self.forms if len(form) == 1 for word in form if not phones.is_mark(word)}
        return self._pieces | self.handles | single

    @property
    def given_names(self) -> set[str]:
        return {words[0] for words in self._people} - {word for words in self._people for word in words[1:]}

    def is_someone_else(self, name: str) -> bool:
        return not any(names.may_be(name, own) for own in self._known)

    def why(self, passages: Iterable[str]) -> Why | None:
        """The strongest clue in any of them."""
        found = {why for each in passages for at in spellings.readings(each) for _, why in self._clues(at)}
        return min(found, key=_ORDER.index, default=None)

    def _hits(self, reading: Reading) -> list[Span]:
        return sorted({span for span, _ in self._clues(reading)} | set(self._contacts._hits(reading)))

    def _clues(self, reading: Reading) -> Iterator[tuple[Span, Why]]:
        found = dict(self._shortened(reading)) | dict.fromkeys(self._sounded(reading), Why.OTHER_SPELLING)
        found = dict(self._without_their_words(reading)) | found
        for start, end in self._whole(reading):
            for at in range(start, end):
                found.pop((at, at + 1), None)
            found[start, end] = Why.DOUBTFUL_NAME
        yield from ((span, found[span]) for span in self._uncovered(reading.words, sorted(found)))
        for number in phones.numbers(reading.text) if self._endings else ():
            if number.ending in self._endings:
                yield names.span_of(number, reading), Why.PHONE_NUMBER

    def _shortened(self, reading: Reading) -> Iterator[tuple[Span, Why]]:
        for at, word in enumerate(reading.words):
            if word in self.handles:
                yield (at, at + 1), Why.MAIL_NAME
            elif word in self._pieces and (why := self._around(reading, at)):
                yield (at, at + 1), why

    def _without_their_words(self, reading: Reading) -> Iterator[tuple[Span, Why]]:
        """As "T.B." and "Thomas Bergh", to which the index does not lead: they show in a small scope."""
        for letters in _INITIALS.finditer(reading.text):
            own = [frozen.fold(each) for each in letters[0] if each.isupper()]
            if any(own in ([w[0] for w in words], [words[0][0], words[-1][0]]) for words in self._people):
                start = bisect_left(reading.tokens, letters.start(), key=lambda token: token.start)
                yield (start, start + len(own)), Why.INITIALS
        for at, (one, following) in enumerate(pairwise(reading.tokens)):
            capitals = reading.text[one.start].isupper() and reading.text[following.start].isupper()
            if capitals and any(
                _is_respelt(one.word, words[0]) and _is_respelt(following.word, words[-1])
                for words in self._people
            ):
                yield (at, at + 2), Why.OTHER_SPELLING

    def _around(self, reading: Reading, at: int) -> Why | None:
        run = doubts.Run(reading.text, reading.tokens, at, at + 1)
        word, before, after = run.word(at), run.word(at - 1), run.word(at + 1)
        rest = {each for words in self._people if word in words for each in words if each != word}
        initials = {each[0] for each in rest}
        if before in wordlists.words("titles") and word not in self.given_names:
            return Why.TITLE_AND_SURNAME
        for near, gap in ((at - 1, run.gap(at)), (at + 1, run.gap(at + 1))):
            if run.word(near) in initials and gap in (".", "_", "-") and not run.is_capital(near):
                return Why.MAIL_NAME
            if run.word(near) in initials and run.is_capital(near) and gap.strip() in ("", ".", ","):
                return Why.INITIALS
        if rest & {before, after}:
            return Why.OTHER_SPELLING
        if run.gap(at + 1) == "@":
            return Why.MAIL_NAME
        if self._is_another_persons(reading, at):
            return None
        spaced = run.gap(at)[-1:].isspace()
        if doubts.is_plain_word(word) and not run.is_capital(at) and spaced and not run.nearby.islower():
            return None  # where capitals are in use, "the hill" is not Ms Hill
        beside = [run.word(near) for near in (at - 1, at + 1) if run.is_capital(near)]
        respelt = any(len(each) > 1 and names.is_like(each, own) for each in beside for own in rest)
        return Why.OTHER_SPELLING if respelt else Why.PART_OF_NAME

    def _sounded(self, reading: Reading) -> Iterator[Span]:
        """The whole name by its consonants, where the text or the name is in another script."""
        if not self._sounds or (reading.text.isascii() and all(map(str.isascii, self._known))):
            return
        words, foreign = reading.words, not all(frozen.fold(name).isascii() for name in self._known)
        sounds = [spellings.sound(word) for word in words]
        for start in range(len(words)):
            heard = ""
            for end in range(start + 1, min(len(words), start + _LONGEST_SOUNDED) + 1):
                heard = spellings.sound(heard + sounds[end - 1]) if sounds[end - 1] else heard
                if not any(each.startswith(heard) for each in self._sounds):
                    break
                if heard in self._sounds and self._is_transliterated(reading, start, end, foreign):
                    yield start, end

    def _is_transliterated(self, reading: Reading, start: int, end: int, foreign: bool) -> bool:
        if not any(word.isascii() for word in reading.words[start:end]):
            # Another script, or another case of the name. Characters that only sound alike are another name.
            return not (foreign and frozen.is_spaceless(reading.words[start]))
        capitals = all(reading.text[token.start].isupper() for token in reading.tokens[start:end])
        return foreign and capitals

    @cached_property
    def _sounds(self) -> set[str]:
        heard = {
            spellings.sound("".join(map(spellings.sound, words[first:] + words[:first])))
            for words in self._people
            for first in range(len(words))
        }
        return {each for each in heard if len(each) >= _SHORTEST_SOUND}


def _is_respelt(word: str, own: str) -> bool:
    return word != own and spellings.sound(word) == spellings.sound(own) and names.is_like(word, own)


def _stands_alone(word: str) -> bool:
    return bool(names.parts(word)) and word not in wordlists.words("name-particles")
