"""Two memories that provably cannot both be true: one statement, denied or with another figure.

`read` turns a text into claims, and names the anchors under which the index files it and finds its
possible opponents. `clash` compares two such readings.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from governance.rules import figures, negation, sentence, trimming
from governance.rules import text as plain
from governance.rules.reasons import Reason
from governance.rules.sentence import Words
from governance.rules.subjects import USER

# Raise this when a change to the rules or their word lists changes any anchor: the index is then rebuilt.
VERSION = 2

# Every anchor costs a look-up, and every memory found is read in turn, so a long text is read in part.
_SENTENCES_READ = 32
_CHARACTERS_READ = 4096
_MOST_CLAIMS = 64

_OWNER = ""  # the party of a memory with no subject, or about "User"
# Two memories are written at different times, so these mean another occasion in each.
_OCCASIONS = frozenset({"today", "tonight", "yesterday", "tomorrow", "this", "last", "next", "ago"})


class Claim(NamedTuple):
    anchor: str
    against: str  # the anchor of the claims that may contradict it
    words: tuple[str, ...]
    figure: figures.Figure | None = None


@dataclass(frozen=True)
class Statement:
    claims: tuple[Claim, ...]

    @property
    def filed_under(self) -> frozenset[str]:
        return frozenset(claim.anchor for claim in self.claims)

    @property
    def looks_for(self) -> frozenset[str]:
        return frozenset(claim.against for claim in self.claims)


def read(text: str, subjects: Sequence[str] = (), speaker: str | None = None) -> Statement:
    return Statement(tuple(islice(_claims(text, subjects, speaker), _MOST_CLAIMS)))


def clash(new: Statement, old: Statement) -> Reason | None:
    for ours in new.claims:
        rivals = [theirs for theirs in old.claims if theirs.anchor == ours.against]
        # A memory that gives two prices is not contradicted by one of them.
        if rivals and all(_differ(ours, theirs) for theirs in rivals):
            said, other = " ".join(ours.words), " ".join(rivals[0].words)
            message = (
                f"This says “{said}” where the other says “{other}”."
                if ours.figure
                else f"“{said}” and “{other}” deny each other."
            )
            return Reason("contradiction", message, ours.words, other_words=rivals[0].words, clear=True)
    return None


def _differ(ours: Claim, theirs: Claim) -> bool:
    return not (ours.figure and theirs.figure) or figures.differ(ours.figure, theirs.figure)


def _claims(text: str, subjects: Sequence[str], speaker: str | None) -> Iterator[Claim]:
    cast = _Cast(subjects, speaker)
    found = plain.sentences(text[:_CHARACTERS_READ], _SENTENCES_READ)
    # Whole sentences only: the end of one can take back its beginning.
    for written in found[:-1] if len(text) > _CHARACTERS_READ else found:
        whole = sentence.read(written)
        if not 0 < len(whole) <= sentence.LONGEST or not _OCCASIONS.isdisjoint(sentence.forms(whole)):
            continue
        for words in trimming.trims(whole):
            party, start = cast.party(words)
            if words[start:] and _is_definite(words) and (polarity := negation.read(words[start:])):
                yield from _denial(party, words[start:], polarity)
                yield from () if polarity.denial else _figures(party, words, start)


class _Cast:
    def __init__(self, subjects: Sequence[str], speaker: str | None) -> None:
        keys = {name: _key(name) for name in subjects}
        self._subjects = sorted(set(keys.values()) - {_OWNER})
        self._speaker = speaker
        self._openings = {(USER,): _OWNER, ("the", USER): _OWNER}
        for name, key in keys.items():
            if forms := sentence.forms(sentence.read(name)):
                self._openings[forms] = key
                if len(subjects) == 1 and forms[0] != "the":
                    self._openings.setdefault(forms[:1], key)

    def party(self, words: Words) -> tuple[str, int]:
        """Whom a sentence is about, and where the rest starts: at "budget" in "Ilse's budget"."""
        forms, everyone = sentence.forms(words), "\1".join(self._subjects)
        if forms[0] in ("i", "my"):
            return _key(self._speaker) if self._speaker else everyone, 1
        if forms[0] in ("he", "she", "his", "her") and len(self._subjects) == 1:
            return everyone, 1
        size = max((len(each) for each in self._openings if each == forms[: len(each)]), default=0)
        # "Ilse" may stand for Ilse Marten, but "Ilse Berg" and "User 2" go on to name another.
        if not size or any(word.is_name or word.figure for word in words[size : size + 1]):
            return everyone, 0
        return self._openings[forms[:size]], size + (forms[size : size + 1] == ("'s",))


def _key(name: str) -> str:
    key = " ".join(plain.words(name))
    return _OWNER if key in (USER, f"the {USER}") else key


def _is_definite(words: Words) -> bool:
    """Whether a second memory in these words would be about the same things."""
    telling = [word for word in words if not word.among("negators") and word.form not in ("a", "an", "#")]
    for at, word in enumerate(telling):
        if word.among("one-of-many"):
            is_numbered = any(each.figure for each in telling[at + 1 : at + 2])
            is_predicate = at > 0 and telling[at - 1].among("auxiliaries")  # "is a student"
            if not (is_numbered or is_predicate):
                return False
    return words[0].form not in ("a", "an", "it", "they")


def _denial(party: str, said: Words, polarity: negation.Polarity) -> Iterator[Claim]:
    # Who did not go to the gym may have gone on another day. Who never went, has not.
    if polarity.denial and not {"was", "were", "did", "had"}.isdisjoint(forms := sentence.forms(said)):
        is_dated = any(
            word.among("dated-once") or (word.figure and "day" in word.figure.parts) for word in said
        )
        if "never" not in forms and not is_dated:
            return
    topic = " ".join(polarity.matter)
    own, other = ("no", "yes") if polarity.denial else ("yes", "no")
    shown = tuple(dict.fromkeys(word.written for word in said))
    yield Claim(f"{party}|{own}|{topic}", f"{party}|{other}|{topic}", shown)


def _figures(party: str, words: Words, start: int) -> Iterator[Claim]:
    for at, word in enumerate(words):
        if at > start and word.figure and not sentence.is_bounded(words, at):
            link = words[at - 1].form if words[at - 1].form in ("in", "on", "at", "for") else ""
            if (before := words[: at - bool(link)]) and _has_one_value(before, link, word.figure):
                unit = word.figure.parts.get("unit", "")
                rest = (*negation.matter(before[start:]), f"<{unit}>", *negation.matter(words[at + 1 :]))
                anchor = f"{party}|{word.figure.kind}|{' '.join(rest)}"
                yield Claim(anchor, anchor, (word.written,), word.figure)


def _has_one_value(before: Words, link: str, figure: figures.Figure) -> bool:
    """A budget has one amount and a birth one date. Payments, trips and tickets add up."""
    verb = before[-1]
    if figure.kind in ("date", "time"):
        cue = before[-2] if verb.form == "is" and len(before) > 1 else verb
        is_numbered = any(word.figure and word.figure.kind in ("amount", "code") for word in before)
        once = cue.among("dated-once") or (is_numbered and cue.form in ("due", "shipped", "delivered"))
        return once and not any(name.startswith("weekday") for name in figure.parts)
    if sentence.is_past(verb) or any(word.form in ("a", "an", "did", "will", "to") for word in before):
        return False
    if link:
        return (negation.stem(verb), link) == ("pay", "for")
    if figure.kind == "code":
        return verb.form == "is" and len(before) > 1
    return verb.lemma_among("amounts")
