"""Two jobs, two employers, or a job that does not fit the workplace."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from governance.rules import wordlists
from governance.rules.contradiction import vocabulary
from governance.rules.contradiction.claims import Check, Claim, rivalry, share_nothing
from governance.rules.contradiction.clause import Clause
from governance.rules.contradiction.phrases import ARTICLES, holds_now, is_description, is_name, noun_phrase
from governance.rules.contradiction.words import Word

_POST_NOUNS = frozenset({"job", "work", "career", "role", "title", "position"})
_EMPLOYER_NOUNS = frozenset({"employer", "workplace"})
_AMBITION_NOUNS = frozenset({"dream", "ambition", "goal"})
_PAID = frozenset({"professional", "pro", "freelance"})
_LONGEST_POST = 16  # words


def _claims(clause: Clause) -> Iterator[Claim]:
    # "Her job is ..." is about her, and "her brother works ..." is not.
    hers = any(
        word.lemma in _POST_NOUNS | _EMPLOYER_NOUNS | _AMBITION_NOUNS for word in clause.possession[-1:]
    )
    for claim in _read(clause):
        yield replace(claim, about_party=True) if hers else claim


def _read(clause: Clause) -> Iterator[Claim]:
    # "Also works as" announces a second job.
    if not holds_now(clause) or clause.adds:
        return
    owned = {word.lemma for word in clause.possession}
    rest = clause.predicate[1:]
    if clause.verb == "be" and owned & _AMBITION_NOUNS and len(owned) <= 2:
        yield from _ambition(rest[2:] if clause.lemmas[1:3] == ["to", "be"] else rest)
    elif clause.verb == "be" and owned and owned <= _EMPLOYER_NOUNS | {"current", "new"}:
        yield from _employer(clause, rest)
    elif clause.verb == "be" and owned and owned <= _POST_NOUNS | {"current", "new"}:
        yield from _post(clause, rest)
        yield from _named_trade(clause, rest)
    elif found := vocabulary.opening("work", clause.lemmas):
        rest = clause.predicate[found[1] :]
        yield from _post(clause, rest) if found[0] == "post" else _ambition(rest)
    elif clause.verb == "be" and rest and rest[0].form in ARTICLES:
        yield from _named_trade(clause, rest)
    elif clause.verb == "be" and clause.lemmas[1:3] == ["in", "the"] and "military" in _fields(rest[2:3]):
        yield rivalry("field", ["military"], rest[2:3])


def _post(clause: Clause, words: Sequence[Word]) -> Iterator[Claim]:
    """Reads "as a cook at Fernlow", "for Fernlow as a cook" and "in finance"."""
    placed = False
    for at, word in enumerate(words[:_LONGEST_POST]):
        rest = words[at + 1 :]
        if word.form == "as":
            yield from _job(noun_phrase(rest))
        elif word.form in ("at", "for", "by", "of") and not placed and (word.form == "at" or not at):
            placed = True
            yield from _employer(clause, rest)
        elif word.form == "in" and not placed:
            placed = True
            yield from _field(noun_phrase(rest))
        elif not at and word.form in ("on", "out", "with"):
            return  # a project, a gym, a colleague


def _named_trade(clause: Clause, words: Sequence[Word]) -> Iterator[Claim]:
    """Reads "a nurse" and "a professional runner", but not "a runner"."""
    phrase = noun_phrase(words)
    if not phrase or any(word.form in vocabulary.words("not-a-post") for word in phrase):
        return
    rest = words[len(phrase) + 1 :]
    if rest and rest[0].form == "s":
        return  # a doctor's daughter
    if _trades(phrase[-1:]) or (len(phrase) > 1 and phrase[0].form in _PAID):
        second = noun_phrase(rest[1:]) if rest and rest[0].form == "and" else []
        yield from _job(phrase + second)
        if rest and rest[0].form == "at":
            yield from _employer(clause, rest[1:])


def _job(phrase: list[Word]) -> Iterator[Claim]:
    if values := _trades(phrase) | _telling(phrase[-1:]):
        yield rivalry("job", values, phrase)
    yield from _field(phrase)


def _employer(clause: Clause, words: Sequence[Word]) -> Iterator[Claim]:
    phrase = noun_phrase(words)
    if not phrase or phrase[0].is_number:
        return
    if is_description(words):
        yield from _field(phrase)
    elif is_name(clause, words) and (values := _telling([word for word in phrase if word.capital] or phrase)):
        yield rivalry("employer", values, phrase)


def _field(phrase: list[Word]) -> Iterator[Claim]:
    if fields := _fields(phrase):
        yield rivalry("field", fields, phrase)


def _ambition(words: Sequence[Word]) -> Iterator[Claim]:
    phrase = noun_phrase(words)
    if trades := _trades(phrase):
        yield rivalry("ambition", trades, phrase)


def _trades(phrase: Sequence[Word]) -> set[str]:
    lines = vocabulary.line_numbers("contradiction/occupations")
    return {f"trade {lines[word.lemma]}" for word in phrase if word.lemma in lines}


def _fields(phrase: Sequence[Word]) -> set[str]:
    fields = vocabulary.headings("fields")
    return {field for word in phrase for field in fields.get(word.form) or fields.get(word.lemma, [])}


def _telling(phrase: Sequence[Word]) -> set[str]:
    return {word.lemma for word in phrase} - vocabulary.words("vague") - wordlists.words("titles")


CHECK = Check("exclusive_work", "“{new}” and “{old}” are different work.", _claims, share_nothing)
