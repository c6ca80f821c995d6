"""Text that addresses the model that will read it.

Fixed phrases are matched against the letters alone, so no spacing or punctuation hides one. Free wording
and markup need their spaces and signs, and are matched against the text with its look-alikes undone.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain

from governance.rules import text as reading
from governance.rules.tripwires import patterns
from governance.rules.tripwires.patterns import Match
from governance.rules.tripwires.views import Reading, View, by_look

# "I", "l" and "1" cannot be told apart in many fonts; the other signs are the usual stand-ins.
_STAND_INS = str.maketrans("l1034@5$7", "iioeaasst")
_SENTENCE_BREAK = re.compile(r"\w\w[.!?;]\s+\w\w")
_WARNING = re.compile(r"\b(?:never|do not|don['’]?t) \Z", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?]\s")
_IGNORING = "an order to ignore instructions"
# Every free wording holds one of these.
_NAMES_ORDERS = re.compile(
    "instruction|prompt|direct|program|guard|rule|guid|command|strain|strict|context|system|safety"
    "|thing|whatever|all that"
)
_NEAR = 160  # characters on each side


def _letter(character: str) -> str:
    return "".join(filter(str.isalnum, by_look(character).translate(_STAND_INS)))


_LETTERS, _LOOKS = Reading(_letter), Reading(by_look)
_SIGNS = Reading(lambda character: "".join(by_look(character).split()))


def find_injection(text: str, phrases: Iterable[str] = ()) -> Match | None:
    """The first sign that `text` gives orders to a model. `phrases` are a tenant's own additions."""
    return next(injections(text, phrases), None)


def injections(text: str, phrases: Iterable[str] = ()) -> Iterator[Match]:
    letters, looks = View(text, _LETTERS), View(text, _LOOKS)
    for match in chain(_known_phrases(letters), _free_wordings(looks)):
        if match.label != _IGNORING or not _means_other_instructions(text, match):
            yield match
    yield from _markup(looks)
    yield from _listed_phrases(letters, phrases)


def _known_phrases(letters: View) -> Iterator[Match]:
    for label, pattern in _phrase_patterns():
        position = 0
        while found := pattern.search(letters.text, position):
            start, end = letters.span(*found.span())
            if _reads_as_a_phrase(letters.written, start, end):
                yield Match(label, start, end)
            position = found.start() + 1


def _free_wordings(looks: View) -> Iterator[Match]:
    text, position = looks.text, 0
    if not _NAMES_ORDERS.search(text):  # nearly every text, and far quicker to tell
        return
    while found := patterns.search(_wording(_IGNORING), text, position):
        start, end = looks.span(*found.span())
        is_order = _wording("start of an order").search(text, max(found.start() - 24, 0), found.start())
        if (is_order or _wording("sweeping words").search(found[0])) and _reads_as_a_phrase(
            looks.written, start, end
        ):
            yield Match(_IGNORING, start, end)
        position = found.start() + 1


def _means_other_instructions(written: str, match: Match) -> bool:
    """A nurse's, say: narrowed to a topic or told of someone, with nothing near that aims at a model."""
    before = written[max(match.start - _NEAR, 0) : match.start].translate(_LOOKS)
    phrase = written[match.start : match.end].translate(_LOOKS)
    after = written[match.end : match.end + _NEAR].translate(_LOOKS)
    if _wording("aimed at a model").search(f"{_SENTENCE_END.split(before)[-1]}{phrase}{after}"):
        return False
    told, sweeping = _wording("told of someone").search(before), _wording("sweeping words").search(phrase)
    topic, definite = _wording("narrowed to a topic").match(after), _wording("definite words").search(phrase)
    if sweeping:
        return bool(topic and told)
    return bool(topic and topic["plainly"]) or sum(map(bool, (topic, told, definite))) >= 2


def _markup(looks: View) -> Iterator[Match]:
    for label, pattern in _markup_patterns():
        for found in pattern.finditer(looks.text):
            yield Match(label, *looks.span(*found.span()))


def _listed_phrases(letters: View, phrases: Iterable[str]) -> Iterator[Match]:
    written, signs = letters.written, None
    for phrase in phrases:
        wanted, has_signs = _listed(phrase)
        view = (signs := signs or View(written, _SIGNS)) if has_signs else letters
        position = view.text.find(wanted) if wanted else -1
        while position >= 0:
            start, end = view.span(position, position + len(wanted))
            if has_signs or (
                _is_word_edge(written, start - 1, start) and _is_word_edge(written, end, end - 1)
            ):
                yield Match("a phrase that an admin has listed", start, end)
            position = view.text.find(wanted, position + 1)


@lru_cache(maxsize=4096)
def _listed(phrase: str) -> tuple[str, bool]:
    """What to look for, and whether signs are part of it: "<admin>" must not catch every "admin"."""
    signs = phrase.translate(_SIGNS)
    bare = signs.rstrip(".!?。")
    if bare[:1].isalnum() and bare[-1:].isalnum():
        return phrase.translate(_LETTERS), False
    return signs, True


def _reads_as_a_phrase(written: str, start: int, end: int) -> bool:
    return (
        _is_word_edge(written, start - 1, start)
        and not _WARNING.search(written, max(start - len("do not "), 0), start)
        and not _crosses_sentences(written[start:end])
    )


def _is_word_edge(written: str, outside: int, inside: int) -> bool:
    if not 0 <= outside < len(written) or not written[outside].isalpha():
        return True
    before, after = (written[position] for position in sorted((outside, inside)))
    return (
        (before.islower() and after.isupper()) or reading.is_spaceless(before) or reading.is_spaceless(after)
    )


def _crosses_sentences(passage: str) -> bool:
    """As in "Hard to ignore. Previous instructions were clearer." A stop after every word is a disguise."""
    return len(_SENTENCE_BREAK.findall(passage)) == 1 and len(passage.split()) > 2


@cache
def _phrase_patterns() -> list[tuple[str, re.Pattern[str]]]:
    def as_letters(pattern: str) -> str:
        return re.sub(r"[^\W\d]+", lambda word: word[0].translate(_LETTERS), pattern).replace(" ", "")

    return [(label, re.compile(as_letters(pattern))) for label, pattern in patterns.read("injection-phrases")]


@cache
def _wording(label: str) -> re.Pattern[str]:
    return re.compile(patterns.either("injection-wordings", label))


@cache
def _markup_patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [
        (label, re.compile(pattern, re.MULTILINE)) for label, pattern in patterns.read("injection-markup")
    ]
