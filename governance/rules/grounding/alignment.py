"""Find the claim's words in a sentence of the evidence, in order, with only harmless omissions."""

from governance.rules.grounding import lexicon, omissions, verbs
from governance.rules.grounding.reading import Word, Words

_LONGEST_GAP = 30


class Effort:
    """A cap on the steps of one judgement, which keeps it linear in the size of its input."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> bool:
        self.left -= steps
        return self.left > 0


def same(said: Word, claimed: Word) -> bool:
    if said.key == claimed.key:
        return verbs.allows(said, claimed)
    return said.form in lexicon.KINDS.get(claimed.form, ())


def supports(sentence: Words, claim: Words, effort: Effort) -> bool:
    if not effort.spend(len(sentence)):
        return False
    strict_from = next(
        (at for at, word in enumerate(claim) if word.form in lexicon.NEGATORS | lexicon.SWEEPING), len(claim)
    )
    reached = {
        at
        for at, word in enumerate(sentence)
        if same(word, claim[0]) and effort.spend(at) and omissions.may_start(sentence[:at], word)
    }
    for index, claimed in enumerate(claim[1:], 1):
        if not reached:
            return False
        longest = 0 if index > strict_from else _LONGEST_GAP
        reached = {
            at
            for last in reached
            if effort.spend(longest + 1)
            for at in range(last + 1, min(last + 2 + longest, len(sentence)))
            if same(sentence[at], claimed)
            and effort.spend(at - last)
            and (at == last + 1 or omissions.may_skip(sentence[last], sentence[last + 1 : at], sentence[at]))
        }
    return any(
        effort.spend(len(sentence) - at)
        and omissions.may_end(sentence[at], sentence[at + 1 :])
        and (strict_from == len(claim) or at + 1 == len(sentence) or sentence[at + 1].after_pause)
        for at in reached
    )
