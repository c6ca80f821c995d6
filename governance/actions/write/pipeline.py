"""The six steps, in order. Every reason that applies is returned and recorded."""

from governance.actions.activation import REJECTED_BEFORE
from governance.actions.write import by_rule, conflicts, steps, store
from governance.actions.write.proposal import Proposal
from governance.actions.write.result import Outcome, Result
from governance.actions.write.snapshot import Snapshot


def judge(proposal: Proposal, snapshot: Snapshot) -> Result:
    obstacles = snapshot.activation.check(proposal.lookups)
    erased, acknowledged = steps.erased_subject(proposal, snapshot, obstacles)
    ungrounded, doubts = steps.grounding(proposal, snapshot)
    objections = acknowledged + doubts + proposal.tripped
    if erased or ungrounded or steps.refuses_personal_data(proposal):
        return store.refuse(proposal, snapshot, erased + ungrounded + objections)

    if existing := proposal.repeats(snapshot.neighbours, obstacles.twins):
        return store.repeat(proposal, snapshot, existing, objections)

    named = snapshot.named_to_supersede(proposal)
    reservation, stale = steps.reservation(proposal, snapshot)
    if stale := stale + steps.outdated(named, snapshot):
        return Result(Outcome.STALE, stale + objections, current=obstacles.holders)

    if not proposal.is_live:
        return store.keep_as_history(proposal, snapshot, objections)

    found = conflicts.find(proposal, obstacles, named, reserved=reservation is not None)
    holds = (
        acknowledged
        + doubts
        + steps.tripwires(proposal, snapshot, found.opposed)
        + ([REJECTED_BEFORE] if obstacles.rejected else [])
        + store.still_held(proposal)
    )

    ruling = conflicts.rule(proposal, snapshot, found)
    if holds or ruling.hold:
        reasons = holds + found.reasons
        if rule := by_rule.settling(proposal, snapshot, reasons, found, ruling):
            return store.settle(proposal, snapshot, reasons, found, rule, reservation)
        return store.hold(proposal, snapshot, reasons, found, ruling)
    if ruling.lost_to:
        return store.outrank(proposal, snapshot, found, ruling)
    return store.admit(proposal, snapshot, found, ruling, reservation)
