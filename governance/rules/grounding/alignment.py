"""Find the claim's words in a sentence of the evidence, in order, with only harmless omissions."""

from collections.abc import Iterator

from governance.rules.grounding import edges, lexicon, omissions, verbs
from governance.rules.grounding.reading import Word, Words

_LONGEST_GAP = 40
_PLACING = ("in", "at", "on")


class Effort:
    """A cap on the steps of one judgement, which keeps it linear in the size of its input."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> bool:
        self.left -= steps
        return self.left > 0


def _same(said: Word, claimed: Word, binder: str = "") -> bool:
    if binder and {said.form, claimed.form} == {"and", "but"}:
        return False
    if said.key == claimed.key:
        # Mr Little is not Mr Small.
        return verbs.allows(said, claimed) and (
            said.lemma == claimed.lemma or not (said.is_name and claimed.is_name)
        )
    if binder:  # "no dog" is not "no animal"
        return False
    if claimed.form in lexicon.IMPLIED.get(said.form, ()):
        return True
    return said.form in lexicon.KINDS.get(claimed.form, ()) and not (said.is_name and claimed.is_name)


def _adds_nothing(claim: Words, at: int) -> bool:
    """Padding, or grammar that only repeats: "a cat [that is] named", "in Leeds and [in] York"."""
    word, before, following = claim[at], claim[at - 1], claim[at + 1 : at + 2]
    if word.form in lexicon.PADDING or not following:
        return word.form in lexicon.PADDING
    if word.key == "which":
        return (
            verbs.is_passive(following[0]) or following[0].key in ("is", "was") or verbs.ongoing(following[0])
        )
    if word.key in ("is", "was"):
        return before.key == "which"
    if word.form in lexicon.PREPOSITIONS and before.key == "and":
        return any(each.form == word.form for each in claim[max(0, at - 8) : at])
    if word.form == "on" and following[0].is_number:
        return _is_dated(claim, at)
    return before.key == "and" and word.form == claim[0].form and word.form in lexicon.PRONOUNS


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
        if ends_phrase or opens_clause or ";" in word.marks:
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


def _next_places(sentence: Words, last: int, claimed: Word, binder: str, effort: Effort) -> Iterator[int]:
    for at in range(last + 1, min(last + 2 + _LONGEST_GAP, len(sentence))):
        if not effort.spend(1):
            return
        said = sentence[at]
        if at == last + 1 and said.form in _PLACING and claimed.form in _PLACING and _is_dated(sentence, at):
            yield at
        elif _same(said, claimed, binder) and effort.spend(at - last):
            gap = sentence[last + 1 : at]
            if not gap or omissions.may_skip(sentence[last], gap, said, binder):
                yield at


def _is_dated(sentence: Words, at: int) -> bool:
    return any(word.is_month for word in sentence[at + 1 : at + 3])


def _opens(said: Word, claimed: Word, at: int) -> bool:
    # A bare subject names a class: "women get a discount" is not said of people.
    return _same(said, claimed) and (said.key == claimed.key or bool(at or said.article))


def supports(sentence: Words, claim: Words, effort: Effort) -> bool:
    if not effort.spend(len(sentence) + len(claim)):
        return False
    reached = {
        at
        for at, word in enumerate(sentence)
        if _opens(word, claim[0], at) and effort.spend(at) and edges.may_start(sentence[:at], word)
    }
    if any(word.form == "respectively" for word in sentence):  # its lists stand or fall together
        return [word.key for word in sentence] == [word.key for word in claim]
    scopes = _scopes(claim)
    adverbs = set() if any(scopes) else lexicon.FREE_ADVERBS.intersection(word.form for word in sentence)
    for index, claimed in enumerate(claim[1:], 1):
        if not reached:
            return False
        found = {
            at for last in reached for at in _next_places(sentence, last, claimed, scopes[index - 1], effort)
        }
        if claimed.key == "and":  # a comma in a list says as much
            found |= {at for at in reached if at + 1 < len(sentence) and "," in sentence[at + 1].marks}
        reached = found | reached if claimed.form in adverbs or _adds_nothing(claim, index) else found
    return any(
        effort.spend(len(sentence) - at) and edges.may_end(sentence[at], sentence[at + 1 :], scopes[-1])
        for at in reached
    )
