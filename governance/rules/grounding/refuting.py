"""A claim that says what a sentence says, but for one figure, one denial or two names' places."""

from itertools import groupby

from governance.rules import figures, negation, sentence
from governance.rules.grounding.faults import fault
from governance.rules.reasons import Reason
from governance.rules.sentence import Words, forms


def outline(words: Words) -> tuple[str, ...]:
    """Equal for a sentence and any that could refute it."""
    return tuple(sorted(negation.matter([word for word in words if not word.figure])))


def refutation(claim: Words, said: Words, given: set[str]) -> Reason | None:
    """`given` holds every word and figure of the evidence."""
    if any(word.form == "?" for word in said):
        return None
    return denial(claim, said) or _changed_figure(claim, said, given) or _swapped_roles(claim, said)


def denial(claim: Words, said: Words) -> Reason | None:
    ours, theirs = negation.read(claim), negation.read(said)
    if ours and theirs and ours.matter == theirs.matter and bool(ours.denial) != bool(theirs.denial):
        return fault("polarity_changed", ours.denial + theirs.denial)
    return None


def _changed_figure(claim: Words, said: Words, given: set[str]) -> Reason | None:
    if len(claim) != len(said) or any(word.among("negators") for word in said):
        return None
    changed = [at for at, word in enumerate(claim) if word.form != said[at].form]
    for at in changed:
        ours, theirs = claim[at].figure, said[at].figure
        if not (ours and theirs) or sentence.is_bounded(said, at):
            return None
        if not figures.differ(ours, theirs, labels=sentence.is_label(said, at)):
            return None
    # Two changes can cancel out, as $20 a month and $240 a year do.
    if (len(changed) == 1 and claim[changed[0]].form not in given) or _counts_swapped(claim, said, changed):
        return fault("numeral_invented", (claim[at].written for at in changed))
    return None


def _counts_swapped(claim: Words, said: Words, changed: list[int]) -> bool:
    """ "3 cats and 2 dogs" for "2 cats and 3 dogs"."""
    counted = {word.form for at in changed for word in said[at + 1 : at + 2] if word.form.endswith("s")}
    return len(changed) == len(counted) == 2 and [claim[at].form for at in changed] == [
        said[at].form for at in reversed(changed)
    ]


def _swapped_roles(claim: Words, said: Words) -> Reason | None:
    ours, theirs = _by_name(claim), _by_name(said)
    changed = [
        at for at, (one, other) in enumerate(zip(ours, theirs, strict=False)) if forms(one) != forms(other)
    ]
    if (
        len(ours) != len(theirs)
        or len(changed) != 2
        or not (polarity := negation.read(said))
        or polarity.denial
    ):
        return None
    first, second = changed
    if (forms(ours[first]), forms(ours[second])) != (forms(theirs[second]), forms(theirs[first])):
        return None
    between = [word for each in theirs[first + 1 : second] for word in each]
    is_route = first > 0 and forms(theirs[first - 1]) + forms(between) == ("from", "to")
    is_relation = first == 0 and len(between) <= 3 and any(word.lemma_among("one-way") for word in between)
    if (is_relation or (is_route and any(map(sentence.is_past, said)))) and theirs[second][0].is_name:
        return fault("relation_transposed", (word.written for at in changed for word in ours[at]))
    return None


def _by_name(words: Words) -> list[Words]:
    """A name of several words is one item, and any other word its own."""
    found: list[Words] = []
    for is_name, run in groupby(words, lambda word: word.is_name):
        items = list(run)
        found += [items] if is_name else [[word] for word in items]
    return found
