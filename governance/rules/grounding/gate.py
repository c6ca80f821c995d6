"""Each sentence of the claim must stand in, or follow from, one sentence of the evidence."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from governance.rules import text
from governance.rules.grounding import alignment, faults, implications, rewording
from governance.rules.grounding.faults import Fault
from governance.rules.grounding.statements import Statement, statements

_CANDIDATES = 8
_STEPS = 100_000
_STEPS_PER_CHARACTER = 10


class Verdict(NamedTuple):
    grounding: Literal["grounded_verbatim", "grounded_resolved"] | None
    faults: tuple[Fault, ...] = ()


def judge(claim: str, evidence: str, speaker: str | None = None) -> Verdict:
    if claim.strip() and text.normalise(claim) == text.normalise(evidence):
        return Verdict("grounded_verbatim")
    claimed, said = statements(claim, speaker), statements(evidence, speaker)
    if not claimed:
        return Verdict(None, (faults.fault("asserts_more_than_evidence"),))
    quotable = {each.verbatim for each in said if not each.withdrawn}
    reworded = [each for each in claimed if each.verbatim not in quotable]
    if not reworded:
        return Verdict("grounded_verbatim")
    index = _index(said)
    effort = alignment.Effort(_STEPS + _STEPS_PER_CHARACTER * (len(claim) + len(evidence)))
    found: list[Fault] = []
    for each in reworded:
        nearest = [said[at] for at in _nearest(each, index)]
        if not any(_follows(each, candidate, effort) for candidate in nearest):
            found += faults.explain(each.readings[-1], nearest[0] if nearest else None)
            if not effort.spend(len(nearest[0].words) * 10 if nearest else 0):
                break
    return Verdict(None, faults.merged(found)) if found else Verdict("grounded_resolved")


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


def _follows(claim: Statement, said: Statement, effort: alignment.Effort) -> bool:
    if said.withdrawn or Counter(map(str.lower, said.doubts)) - Counter(map(str.lower, claim.doubts)):
        return False
    if not effort.spend(len(said.words) + len(claim.words)):
        return False
    wordings = rewording.equivalents(claim.readings[-1])
    return any(
        alignment.supports(sentence, wording, effort)
        for reading in said.readings
        for implied in implications.of(reading)
        for sentence in rewording.equivalents(implied)
        for wording in wordings
    )
