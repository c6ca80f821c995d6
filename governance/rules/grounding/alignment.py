"""Find the claim's words in a sentence of the evidence, in order, with only harmless omissions."""

from collections.abc import Iterator

from governance.rules.grounding import edges, lexicon, matching, omissions, verbs
from governance.rules.grounding.reading import Words

_LONGEST_GAP = 40
_STEPS_PER_OMISSION = 4


class Effort:
    """A cap on the steps of one judgement, which keeps it linear in the size of its input."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> bool:
        self.left -= steps
        return self.left > 0


def _scopes(claim: Words) -> list[str]:
    """For the gap after each word of the claim: the word that forbids omissions there, if any.

    Dropping detail weakens a plain statement, but strengthens one under "not", "only" or "if".
    """
    found, binder = [], ""
    for at, word in enumerate(claim):
        ends_phrase = verbs.is_finite(word) and binder in lexicon.SWEEPING
        opens_clause = word.form in ("although", "because") or (
            word.form == "but" and binder not in lexicon.SWEEPING
        )
        opens_clause = opens_clause or (binder == "both" and verbs.is_verb(word) and word.shape != "s")
        joins_verb = word.form == "and" and any(map(verbs.is_finite, claim[at + 1 : at + 2]))
        if ends_phrase or opens_clause or (joins_verb and binder in lexicon.SWEEPING) or ";" in word.marks:
            binder = ""
        before_verb = (
            word.form == "first"
            and not word.article
            and at + 1 < len(claim)
            and claim[at + 1].shape != "base"
        )
        if word.form in lexicon.BINDING and not before_verb and binder not in lexicon.NEGATORS:
            binder = word.form
        found.append(binder)
    return found


def _next_places(
    sentence: Words, last: int, claim: Words, index: int, binder: str, effort: Effort
) -> Iterator[int]:
    for at in range(last + 1, min(last + 2 + _LONGEST_GAP, len(sentence))):
        if not effort.spend(1):
            return
        if matching.stands_for(sentence, at, claim, index, binder) and effort.spend(
            _STEPS_PER_OMISSION * (at - last - 1)
        ):
            gap = sentence[last + 1 : at]
            if not gap or omissions.may_skip(sentence[last], gap, sentence[at], binder):
                yield at


def supports(sentence: Words, claim: Words, effort: Effort) -> bool:
    if not effort.spend(len(sentence) + len(claim)):
        return False
    reached = {
        at
        for at, word in enumerate(sentence)
        if matching.stands_for(sentence, at, claim, 0)
        and effort.spend(at)
        and edges.may_start(sentence[:at], word)
    }
    if any(word.form == "respectively" for word in sentence):  # its lists stand or fall together
        return [word.key for word in sentence] == [word.key for word in claim]
    scopes = _scopes(claim)
    adverbs = set() if any(scopes) else lexicon.FREE_ADVERBS.intersection(word.form for word in sentence)
    glossed = matching.gloss(claim, sentence)
    for index, claimed in enumerate(claim[1:], 1):
        if index in glossed:
            continue
        if not reached:
            return False
        found = {
            at
            for last in reached
            for at in _next_places(sentence, last, claim, index, scopes[index - 1], effort)
        }
        if claimed.key == "and":  # a comma in a list says as much
            found |= {
                at for at in reached if at + 1 < len(sentence) and {",", ";"} & set(sentence[at + 1].marks)
            }
        reached = (
            found | reached
            if claimed.form in adverbs or matching.adds_nothing(claim, index, scopes[index - 1])
            else found
        )
    return any(
        effort.spend(len(sentence) - at) and edges.may_end(sentence[at], sentence[at + 1 :], scopes[-1])
        for at in reached
    )
