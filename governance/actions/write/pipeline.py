"""The six steps, in order. Every reason that applies is returned and recorded."""

from governance.actions.write import conflicts, landing, steps
from governance.actions.write.docket import Docket
from governance.actions.write.proposal import Proposal
from governance.actions.write.result import Outcome, Result


def judge(proposal: Proposal, docket: Docket) -> Result:
    erased, acknowledged = steps.erased_subject(proposal, docket)
    ungrounded, doubts = steps.grounding(proposal, docket)
    objections = acknowledged + doubts + proposal.tripped
    if erased or ungrounded:
        return landing.refuse(proposal, docket, erased + ungrounded + objections)

    if existing := proposal.repeats(docket.neighbours):
        return landing.repeat(proposal, docket, existing, objections)

    named = docket.named_to_supersede(proposal)
    reservation, stale = steps.reservation(proposal, docket)
    if stale := stale + steps.outdated(named, docket):
        return Result(Outcome.STALE, stale + objections, current=docket.neighbours.holders(proposal.bearings))

    if not proposal.is_live:
        return landing.shelve(proposal, docket, objections)

    found = conflicts.find(proposal, docket, named, reserved=reservation is not None)
    holds = (
        acknowledged
        + doubts
        + steps.tripwires(proposal, docket, found.opposed)
        + landing.still_held(proposal)
    )

    ruling = conflicts.rule(proposal, docket, found)
    if holds or ruling.hold:
        return landing.hold(proposal, docket, holds + found.reasons, found, ruling)
    if ruling.lost_to:
        return landing.outrank(proposal, docket, found, ruling)
    return landing.admit(proposal, docket, found, ruling, reservation)
