"""Putting a batch to the models, before the lock, for as long as its caller will wait."""

import time
from collections.abc import Iterator, Sequence

from governance import clock
from governance.actions.judging.comparison import Comparison
from governance.actions.write import evidence
from governance.actions.write.evidence import Treatment
from governance.actions.write.proposal import Proposal, compared
from governance.queries.neighbours import Neighbours

# A round is large enough to fill the models' batches, and small enough to end near the deadline.
_ROUND_WRITES, _ROUND_CHARACTERS = 16, 2000


def consult(comparison: Comparison, proposals: Sequence[Proposal]) -> int:
    """How many of them, from the first, were judged. Always some, so that sending the rest again ends."""
    assert comparison.judge is not None
    neighbours, done = Neighbours([each.lookups for each in proposals], clock.now()), 0
    for some in _rounds(proposals):
        if done and comparison.deadline and time.monotonic() > comparison.deadline:
            break
        evidence.ask(comparison.judge, [each.evidence for each in some])
        uids = {each.memory.uid for each in some}
        so_far = compared(proposals[: done + len(some)], neighbours)
        asked = [each for each in so_far if each.memory.uid in uids]
        comparison.consult(
            [each.memory for each in asked],
            replaced={each.memory.uid: each.write.supersedes or () for each in asked},
            staying_out={each.memory.uid for each in asked if _stays_out(each)},
        )
        done += len(some)
    return done


def _stays_out(proposal: Proposal) -> bool:
    return proposal.write.dry_run or bool(proposal.tripped) or proposal.evidence.treatment == Treatment.HOLD


def _rounds(proposals: Sequence[Proposal]) -> Iterator[list[Proposal]]:
    some: list[Proposal] = []
    for proposal in proposals:
        some.append(proposal)
        if len(some) == _ROUND_WRITES or sum(len(each.write.text) for each in some) >= _ROUND_CHARACTERS:
            yield some
            some = []
    yield from [some] if some else []
