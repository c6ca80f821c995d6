"""The same clause with another number or date: "pays for 12 seats" and "pays for 15 seats"."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

import regex

from governance.rules import wordlists
from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.claims import Check, Claim, rivalry
from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.words import Word

_MONTHS = 12
_ISO_DATE = regex.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_YEAR = regex.compile(r"(?:19|20)[0-9]{2}")
_AMOUNT = regex.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?")
_BOUNDS = frozenset({"than", "over", "under", "least", "most"})
_ESTIMATES = frozenset({"about", "around", "nearly", "roughly"})
_BEFORE_DATES = frozenset({"in", "on", "since", "until", "by", "from", "of", "be", "for"})

Figure = tuple[str, str]  # its kind and its value


def _figures(words: Sequence[Word], at: int) -> list[Figure]:
    word = words[at]
    before = words[at - 1] if at else None
    after = words[at + 1] if at + 1 < len(words) else None
    if not word.is_number:
        return _named_date(word, before, after)
    if date := _ISO_DATE.fullmatch(word.form):
        return [("year", date[1]), ("month", str(int(date[2]))), ("day", str(int(date[3])))]
    if before and at > 1 and _labels(word, before, after):
        return []
    if ":" in word.form or (after and after.form in ("am", "pm")):
        return [("time", word.form.removesuffix(":00").lstrip("0"))]
    beside_month = _is_month(before) or _is_month(after)
    if _YEAR.fullmatch(word.written) and (beside_month or not after or not after.is_content):
        return [("year", word.form)]
    if beside_month:
        return [("day", word.form.lstrip("0"))]
    if word.form.count("/") == 2:
        return [("date", word.form)]
    if not _AMOUNT.fullmatch(word.form):
        return [("amount", word.form)]
    sign = "-" if word.written[0] in "-−" or word.written[1:2] in ("-", "−") else ""
    return [("amount", sign + format(Decimal(word.form.replace(",", "")).normalize(), "f"))]


def _labels(number: Word, before: Word, after: Word | None) -> bool:
    """Whether a number says which one, as in "ticket 8812" and "locker 5", and not how many."""
    if "#" in number.gap or before.lemma in wordlists.words("numbered-things"):
        return True
    if number.gap or not before.is_content or before.form in _ESTIMATES or _is_month(before):
        return False
    return before.form == before.lemma and not (after and after.is_content and not after.gap)


def _named_date(word: Word, before: Word | None, after: Word | None) -> list[Figure]:
    if word.form in ("am", "pm") and before and before.is_number:
        return [("half", word.form)]
    line = vocabulary.line_numbers("calendar").get(word.form)
    if line is None:
        return []
    if line >= _MONTHS:
        return [("weekday", str(line))]
    dated = (before and (before.is_number or before.lemma in _BEFORE_DATES)) or (after and after.is_number)
    return [("month", str(line + 1))] if dated else []


def _is_month(word: Word | None) -> bool:
    return word is not None and vocabulary.line_numbers("calendar").get(word.form, _MONTHS) < _MONTHS


def _claims(clause: Clause) -> Iterator[Claim]:
    bounded = any(word.form in _BOUNDS and after.is_number for word, after in pairwise(clause.predicate))
    if clause.denial or clause.adds or bounded:
        return
    words = [*clause.predicate, *clause.opening]
    read = [(word, _figures(words, at)) for at, word in enumerate(words)]
    amounts = [(word, found[0][1]) for word, found in read if found and found[0][0] == "amount"]
    dates = [(word, figure) for word, found in read for figure in found if figure[0] != "amount"]
    if not amounts and not dates:
        return
    topic = " ".join(
        word.lemma for word, found in read if not found and (word.is_content or word is words[0])
    )
    once = clause.verb in vocabulary.words("once-only")
    # Two payments add up. Two amounts for one day, or for the present, do not.
    if amounts and (clause.tense != "past" or dates or (once and clause.verb != "be")):
        occasion = " ".join(sorted(f"{kind}={value}" for _, (kind, value) in dates))
        values = [f"amount{at}={value}" for at, (_, value) in enumerate(amounts)]
        yield rivalry(f"amount {topic} {occasion}", values, [word for word, _ in amounts])
    if dates and once and (clause.verb != "be" or _has_one_date(clause)):
        values = [f"{kind}={value}" for _, (kind, value) in dates]
        quantity = " ".join(value for _, value in amounts)
        yield rivalry(f"date {topic} {quantity}", values, [word for word, _ in dates])
    if clause.tense == "present":
        yield from _counts(clause)


def _has_one_date(clause: Clause) -> bool:
    """A meeting is on one day and a person is born on one, but can be in Rome or be free on many."""
    said = [word for at, word in enumerate(clause.predicate) if at and not _figures(clause.predicate, at)]
    content = [word for word in said if word.is_content]
    return not content or content[0].lemma in vocabulary.words("once-only")


def _counts(clause: Clause) -> Iterator[Claim]:
    """An age, and how many of a thing someone has, whatever else the clause says."""
    predicate, lemmas = clause.predicate, clause.lemmas
    if not _ESTIMATES.isdisjoint(lemmas):
        return
    if clause.verb == "be" and not clause.possession:
        start = 2 if lemmas[1:2] in (["a"], ["an"]) else 1
        if (
            lemmas[start:]
            and lemmas[start].isdigit()
            and lemmas[start + 1 : start + 3] in ([], ["year", "old"])
        ):
            yield rivalry("age", [f"age={lemmas[start]}"], [predicate[start]])
    if clause.verb != "have":
        return
    for at, word in enumerate(predicate[1:-1], 1):
        whole = lemmas[at + 2 : at + 3] in ([], ["and"], ["name"]) or predicate[at + 2].gap == ","
        if (
            word.form.isdigit()
            and lemmas[at - 1] in ("have", "and")
            and whole
            and predicate[at + 1].is_content
        ):
            yield rivalry(f"count {lemmas[at + 1]}", [f"count={word.form}"], [word])


def _by_kind(claim: Claim) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for figure in claim.values:
        kind, _, value = figure.partition("=")
        found.setdefault(kind, set()).add(value)
    return found


def _differ(new: Claim, old: Claim) -> bool:
    """Only like is compared with like: "in 1990" and "on 3 May" can both be true."""
    ours, theirs = _by_kind(new), _by_kind(old)
    return any(ours[kind].isdisjoint(theirs[kind]) for kind in ours.keys() & theirs.keys())


CHECK = Check("changed_figure", "This says “{new}” where the other says “{old}”.", _claims, _differ)
