"""Each sentence of the claim must stand in, or follow from, one sentence of the evidence."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from governance.rules.grounding import alignment, clauses, faults, implications, lexicon, matching, rewording
from governance.rules.grounding.faults import Fault
from governance.rules.grounding.reading import Words
from governance.rules.grounding.statements import Statement, statements

_CANDIDATES = 8
_REWORDING_STEPS = 10
_STEPS = 100_000
_STEPS_PER_CHARACTER = 10


class Verdict(NamedTuple):
    grounding: Literal["grounded_verbatim", "grounded_resolved"] | None
    faults: tuple[Fault, ...] = ()
    refuted: bool = False  # the evidence provably says otherwise, so no model may admit the claim


def judge(claim: str, evidence: str, speaker: str | None = None) -> Verdict:
    if claim.strip() and claim.split() == evidence.split():
        return Verdict("grounded_verbatim")
    claimed, said = statements(claim, speaker), statements(evidence, speaker)
    if not claimed:
        return Verdict(None, (faults.fault("asserts_more_than_evidence"),))
    quotable = {each.verbatim for each in said if not each.withdrawn}
    stating = [each for each in claimed if not _is_courtesy(each)] or claimed
    reworded = [each for each in stating if each.verbatim not in quotable]
    if all(each.verbatim in quotable for each in claimed):
        return Verdict("grounded_verbatim")
    index = _index(said)
    effort = alignment.Effort(_STEPS + _STEPS_PER_CHARACTER * (len(claim) + len(evidence)))
    found: list[Fault] = []
    for each in reworded:
        nearest = [said[at] for at in _nearest(each, index)] or said[:1]
        if not _follows(each, nearest, speaker is None, effort):
            found += faults.explain(each.readings[-1], nearest[0] if nearest else None)
            if not effort.spend(len(nearest[0].words) * 10 if nearest else 0):
                break
    return Verdict(None, faults.merged(found)) if found else Verdict("grounded_resolved")


def _is_courtesy(statement: Statement) -> bool:
    return all(word.form in lexicon.COURTESIES for word in statement.words)


def _keys(statement: Statement) -> list[str]:
    return list(dict.fromkeys(word.key for reading in statement.readings for word in reading))


def _index(said: list[Statement]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for at, statement in enumerate(said):
        for key in _keys(statement):
            index[key].append(at)
    return index


def _nearest(claim: Statement, index: dict[str, list[int]]) -> list[int]:
    """The sentences that share the most words with the claim, rare words counting for more."""
    shared: Counter[int] = Counter()
    for key in _keys(claim):
        holders = index.get(key, [])
        for at in holders[: 8 * _CANDIDATES]:
            shared[at] += 1000 + 1000 // len(holders)
    return [at for at, _ in shared.most_common(_CANDIDATES)]


def _follows(claim: Statement, nearest: list[Statement], anonymous: bool, effort: alignment.Effort) -> bool:
    doubts = Counter(map(str.lower, claim.doubts))
    asserted = [
        reading
        for said in nearest
        if effort.spend(len(said.words))
        and said.english
        and not said.withdrawn
        and Counter(map(str.lower, said.doubts)) <= doubts
        for reading in said.readings
    ]
    words = claim.readings[-1]
    if _is_said(words, asserted, anonymous, effort):
        return True
    parts = [] if doubts else clauses.split(words)
    return len(parts) > 1 and all(_is_said(part, asserted, anonymous, effort) for part in parts)


def _is_said(claim: Words, sentences: list[Words], anonymous: bool, effort: alignment.Effort) -> bool:
    wordings = rewording.equivalents(claim)
    for sentence in sentences:
        if not effort.spend(_REWORDING_STEPS * len(sentence)):
            return False
        implied = implications.of(sentence)
        if anonymous and claim[0].form in ("he", "she", "it", "they", "his", "her", "its", "their"):
            implied += [implications.with_pronoun(each, claim[0]) for each in implied]
        for each in implied:
            if (
                effort.spend(len(each) + len(claim))
                and matching.could_cover(each, claim)
                and effort.spend(_REWORDING_STEPS * len(each))
                and any(
                    alignment.supports(said, wording, effort)
                    for said in rewording.equivalents(each)
                    for wording in wordings
                )
            ):
                return True
    return False
