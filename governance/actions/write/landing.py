"""Carrying out the pipeline's verdict. A dry run gets the same answer and stops short of any change."""

from datetime import datetime, timedelta
from typing import Any

from governance import clock
from governance.actions import holding
from governance.actions.change import Change
from governance.actions.write.conflicts import Conflicts, Ruling
from governance.actions.write.docket import Docket
from governance.actions.write.evidence import Treatment
from governance.actions.write.proposal import Proposal
from governance.actions.write.result import Outcome, Result
from governance.judges.rules import RULES
from governance.models import (
    EventType,
    Memory,
    Note,
    Provenance,
    Reservation,
    Review,
    Status,
    Subject,
    SubjectContent,
)
from governance.models.base import new_row
from governance.rules import decay
from governance.rules.reasons import Reason, codes_of

_NOTHING_SUPERSEDED = Reason(
    "nothing_superseded",
    "The text is active already, so what `supersedes` names was left as it is.",
    hint="Delete those memories instead.",
)


def refuse(proposal: Proposal, docket: Docket, reasons: list[Reason]) -> Result:
    if not proposal.write.dry_run:
        if proposal.seed:
            docket.refused_rows.append((proposal, reasons))
        else:
            _record_refusal(proposal, docket, reasons)
        _remember_refusal(proposal, docket)
    return Result(Outcome.REFUSED, reasons)


def record_refused_rows(docket: Docket) -> None:
    """Only beside rows that were stored: nothing is kept by which a refused row could be known again."""
    if any(memory.provenance == Provenance.SEED for memory in docket.landed.values()):
        for proposal, reasons in docket.refused_rows:
            _record_refusal(proposal, docket, reasons)


def _record_refusal(proposal: Proposal, docket: Docket, reasons: list[Reason]) -> None:
    codes, source = codes_of(reasons), proposal.memory.source
    docket.change.record(
        EventType.REFUSED,
        actor=proposal.actor.name,
        source=source,
        codes=codes,
        **_judged(proposal, docket, reasons),
    )


def _remember_refusal(proposal: Proposal, docket: Docket) -> None:
    # Nothing of a write that names an erased person is kept, not even a hash.
    erased = proposal.memory.uid in docket.erased or proposal.memory.uid in docket.erased_rows
    if (
        proposal.write.evidence
        and proposal.evidence.treatment in (Treatment.REFUSE, Treatment.HOLD)
        and not erased
    ):
        docket.refused.add(proposal.claim)
        docket.new_refusals.add(proposal.claim)


def repeat(proposal: Proposal, docket: Docket, existing: Memory, objections: list[Reason]) -> Result:
    """A repeat that would have been held as a new write changes no active memory, and hears why."""
    change, actor, changes = docket.change, proposal.actor.name, not (proposal.write.dry_run or proposal.seed)
    if existing.status == Status.PENDING and not proposal.seed:
        review = docket.reviews[existing.uid]
        held_for = docket.reasons_held(review)
        known = codes_of(held_for)
        if changes:
            review.count += 1
            change.save(review)
            change.record(EventType.REPEATED, actor=actor, memory=existing, review=review, count=review.count)
        return Result(
            Outcome.QUARANTINED,
            held_for + [each for each in objections if each.code not in known],
            existing,
            review,
            docket.neighbours.holders(proposal.bearings),
        )
    if objections and not proposal.seed:
        return Result(Outcome.DUPLICATE, objections, existing)
    ends = _end(proposal, docket.now)
    if changes and existing.expires_at and (ends is None or ends > existing.expires_at):
        old, existing.expires_at = clock.rfc3339(existing.expires_at), ends
        change.touch(
            existing, EventType.EXTENDED, actor=actor, old=old, new=clock.rfc3339(ends) if ends else "never"
        )
    ignored = set(proposal.write.supersedes or ()) - {existing.uid, *existing.supersedes}
    return Result(Outcome.DUPLICATE, [_NOTHING_SUPERSEDED] if ignored else [], existing)


def still_held(proposal: Proposal) -> list[Reason]:
    if proposal.seed and proposal.seed.status == Status.PENDING:
        return [Reason("imported_pending", "It was waiting for a decision where it was imported from.")]
    return []


def hold(
    proposal: Proposal, docket: Docket, reasons: list[Reason], found: Conflicts, ruling: Ruling
) -> Result:
    memory = proposal.memory
    waiting = docket.ledger(memory.source).open_reviews + docket.opened[memory.source_id]
    holding.require_room(waiting, proposal.settings.open_review_limit)
    memory.supersedes = list(dict.fromkeys(proposal.write.supersedes or ()))
    review = None
    if _place(proposal, docket, Status.PENDING):
        review = docket.reviews[memory.uid] = holding.open_review(docket.change, memory, reasons)
        docket.held_for[review.id] = reasons
        docket.opened[memory.source_id] += 1
        if (
            proposal.evidence.vouched
        ):  # or the claim could come back without its evidence, and skip the review
            _remember_refusal(proposal, docket)
        _record(proposal, docket, EventType.QUARANTINED, reasons, review=review, trust=ruling.scores or None)
    return Result(Outcome.QUARANTINED, reasons, memory, review, found.own + found.opposed)


def outrank(proposal: Proposal, docket: Docket, found: Conflicts, ruling: Ruling) -> Result:
    memory, winner = proposal.memory, ruling.lost_to[0]
    ours, theirs = ruling.scores[memory.source.name], ruling.scores[winner.source.name]
    lost = Reason("outranked", f"The holder's source is trusted {theirs}, and this one {ours}.", other=winner)
    memory.superseded_by = winner.uid
    if _place(proposal, docket, Status.SUPERSEDED):
        _record(proposal, docket, EventType.OUTRANKED, found.reasons, trust=ruling.scores, by=winner.uid)
    return Result(Outcome.OUTRANKED, [*found.reasons, lost], memory, current=ruling.lost_to)


def admit(
    proposal: Proposal, docket: Docket, found: Conflicts, ruling: Ruling, reservation: Reservation | None
) -> Result:
    memory, change, scores = proposal.memory, docket.change, ruling.scores or None
    replaced, reasons = found.own + ruling.displaced, proposal.evidence.remarks + found.reasons
    memory.admitted, memory.supersedes = True, [each.uid for each in replaced]
    if _place(proposal, docket, Status.ACTIVE):
        _record(proposal, docket, EventType.ADMITTED, reasons, trust=scores)
        holding.add_findings(change, memory, found.contradictions)
        for old in replaced:
            holding.supersede(change, old, memory, actor=proposal.actor.name, trust=scores)
        if reservation:
            reservation.spent = True
            change.save(reservation)
    return Result(Outcome.ADMITTED, reasons, memory)


def shelve(proposal: Proposal, docket: Docket, reasons: list[Reason]) -> Result:
    """An imported row that was no longer active. With a reason against it, it can never be restored."""
    assert proposal.seed is not None
    memory = proposal.memory
    memory.admitted = not reasons and proposal.seed.status != Status.REJECTED
    note = None if proposal.write.dry_run else docket.change.note(proposal.seed.reason, memory)
    if _place(proposal, docket, proposal.seed.status):
        holding.add_findings(docket.change, memory, reasons)
        _record(proposal, docket, EventType.IMPORTED, reasons, note=note)
    return Result(Outcome.ADMITTED, reasons, memory)


def _end(proposal: Proposal, now: datetime) -> datetime | None:
    if proposal.write.ttl_seconds:
        return now + timedelta(seconds=proposal.write.ttl_seconds)
    return proposal.seed.expires_at if proposal.seed else None


def _place(proposal: Proposal, docket: Docket, status: str) -> bool:
    """Finish the memory and, unless this is a dry run, store it with any subjects that are new."""
    memory, now = proposal.memory, docket.now
    memory.status, memory.stored_at, memory.expires_at = status, now, _end(proposal, now)
    memory.created_at = min(proposal.seed.created_at or now, now) if proposal.seed else now
    memory.rank = decay.rank(
        memory.weight, memory.created_at, proposal.settings.half_life_days, memory.pinned
    )
    if proposal.write.dry_run:
        return False
    docket.change.add(memory, proposal.terms)
    docket.comparison.keep_vectors(docket.change, memory)
    docket.activation.remember(memory, proposal.terms)
    docket.landed[memory.uid] = memory
    docket.bursts.count(proposal)
    for probe, name in proposal.subjects.items():
        if probe not in docket.known_subjects:
            docket.known_subjects.add(probe)
            subject = new_row(Subject, scope=memory.scope, audience=memory.audience)
            subject.content = SubjectContent(name, memory.content.scope)
            docket.change.add(subject)
    return True


def _record(proposal: Proposal, docket: Docket, kind: str, reasons: list[Reason], **details: Any) -> None:
    memory, actor = proposal.memory, proposal.actor.name
    details |= _judged(proposal, docket, reasons)
    record_birth(docket.change, memory, kind, actor=actor, codes=codes_of(reasons) or None, **details)
    if memory.uid in docket.erased:
        docket.change.record(EventType.ERASURE_OVERRIDDEN, actor=actor, memory=memory)


def _judged(proposal: Proposal, docket: Docket, reasons: list[Reason]) -> dict[str, Any]:
    """Who judged, and each score of a model's that had a part in the verdict."""
    judge, support = docket.comparison.judge or RULES, proposal.evidence.support
    scores = [each.model_score for each in reasons if each.other and each.model_score is not None]
    return {"judge": judge.name, "support": support and support.score, "outdates": max(scores, default=None)}


def record_birth(
    change: Change,
    memory: Memory,
    kind: str,
    review: Review | None = None,
    note: Note | None = None,
    **details: Any,
) -> None:
    """A memory's first event commits to its text, and states what `verify` replays from."""
    change.record(
        kind,
        memory=memory,
        review=review,
        note=note,
        new_status=memory.status,
        commitment=memory.commitment,
        audience=memory.audience,
        importance=memory.importance,
        grounding=str(memory.grounding),
        pinned=memory.pinned or None,
        expires_at=memory.expires_at and clock.rfc3339(memory.expires_at),
        **details,
    )
