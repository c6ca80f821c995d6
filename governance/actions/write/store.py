"""Carrying out the pipeline's verdict. A dry run gets the same answer and stops short of any change."""

from datetime import datetime, timedelta
from typing import Any

from governance import clock
from governance.actions.change import Change
from governance.actions.reviews.open import add_findings, open_review, require_room, supersede
from governance.actions.write import sampling
from governance.actions.write.conflicts import Conflicts, Ruling
from governance.actions.write.evidence import Treatment
from governance.actions.write.proposal import Proposal
from governance.actions.write.result import Outcome, Result
from governance.actions.write.snapshot import Snapshot
from governance.judges.rules import RULES
from governance.models import (
    Choice,
    Decider,
    EventType,
    Memory,
    Note,
    Provenance,
    Reservation,
    Review,
    Rule,
    Status,
    Subject,
    SubjectContent,
)
from governance.models.base import new_row
from governance.models.learning import RULE_ACTOR
from governance.rules import decay
from governance.rules.reasons import Reason, codes_of

_NOTHING_SUPERSEDED = Reason(
    "nothing_superseded",
    "The text is active already, so what `supersedes` names was left as it is.",
    hint="Delete those memories instead.",
)


def refuse(proposal: Proposal, snapshot: Snapshot, reasons: list[Reason]) -> Result:
    if not proposal.write.dry_run:
        if proposal.imported:
            snapshot.refused_rows.append((proposal, reasons))
        else:
            _record_refusal(proposal, snapshot, reasons)
        _remember_refusal(proposal, snapshot)
    return Result(Outcome.REFUSED, reasons)


def record_refused_rows(snapshot: Snapshot) -> None:
    """Only beside rows that were stored: nothing is kept by which a refused row could be known again."""
    if any(memory.provenance == Provenance.SEED for memory in snapshot.landed.values()):
        for proposal, reasons in snapshot.refused_rows:
            _record_refusal(proposal, snapshot, reasons)


def _record_refusal(proposal: Proposal, snapshot: Snapshot, reasons: list[Reason]) -> None:
    codes, source = codes_of(reasons), proposal.memory.source
    snapshot.change.record(
        EventType.REFUSED,
        actor=proposal.actor.name,
        source=source,
        codes=codes,
        **_judged(proposal, snapshot, reasons),
    )


def _remember_refusal(proposal: Proposal, snapshot: Snapshot) -> None:
    # Nothing of a write that names an erased person is kept, not even a hash.
    erased = proposal.memory.uid in snapshot.erased or proposal.memory.uid in snapshot.erased_rows
    if (
        proposal.write.evidence
        and proposal.evidence.treatment in (Treatment.REFUSE, Treatment.HOLD)
        and not erased
    ):
        snapshot.refused.add(proposal.claim)
        snapshot.new_refusals.add(proposal.claim)


def repeat(proposal: Proposal, snapshot: Snapshot, existing: Memory, objections: list[Reason]) -> Result:
    """A repeat that would have been held as a new write changes no active memory, and hears why."""
    change, actor, changes = (
        snapshot.change,
        proposal.actor.name,
        not (proposal.write.dry_run or proposal.imported),
    )
    if existing.status == Status.PENDING and not proposal.imported:
        review = snapshot.reviews[existing.uid]
        held_for = snapshot.reasons_held(review)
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
            snapshot.neighbours.holders(proposal.lookups),
        )
    if objections and not proposal.imported:
        return Result(Outcome.DUPLICATE, objections, existing)
    ends = _end(proposal, snapshot.now)
    if changes and existing.expires_at and (ends is None or ends > existing.expires_at):
        old, existing.expires_at = clock.rfc3339(existing.expires_at), ends
        change.touch(
            existing, EventType.EXTENDED, actor=actor, old=old, new=clock.rfc3339(ends) if ends else "never"
        )
    ignored = set(proposal.write.supersedes or ()) - {existing.uid, *existing.supersedes}
    remarks = [_NOTHING_SUPERSEDED] if ignored else []
    if not proposal.imported and (news := proposal.news_for(existing)):
        message = f"The text is active already, and keeps its own {', '.join(news)}."
        remarks.append(
            Reason("not_updated", message, hint="To change that, name the memory in `supersedes`.")
        )
    return Result(Outcome.DUPLICATE, remarks, existing)


def still_held(proposal: Proposal) -> list[Reason]:
    if proposal.imported and proposal.imported.status == Status.PENDING:
        return [Reason("imported_pending", "It was waiting for a decision where it was imported from.")]
    return []


def hold(
    proposal: Proposal, snapshot: Snapshot, reasons: list[Reason], found: Conflicts, ruling: Ruling
) -> Result:
    memory = proposal.memory
    waiting = snapshot.ledger(memory.source).open_reviews + snapshot.opened[memory.source_id]
    require_room(waiting, proposal.settings.open_review_limit)
    memory.supersedes = list(dict.fromkeys(proposal.write.supersedes or ()))
    review = None
    if _place(proposal, snapshot, Status.PENDING):
        review = snapshot.reviews[memory.uid] = open_review(snapshot.change, memory, reasons)
        snapshot.held_for[review.id] = reasons
        snapshot.opened[memory.source_id] += 1
        if (
            proposal.evidence.vouched
        ):  # or the claim could come back without its evidence, and skip the review
            _remember_refusal(proposal, snapshot)
        _record(
            proposal, snapshot, EventType.QUARANTINED, reasons, review=review, trust=ruling.scores or None
        )
    return Result(Outcome.QUARANTINED, reasons, memory, review, found.own + found.opposed)


def outrank(proposal: Proposal, snapshot: Snapshot, found: Conflicts, ruling: Ruling) -> Result:
    memory, winner = proposal.memory, ruling.lost_to[0]
    ours, theirs = ruling.scores[memory.source.name], ruling.scores[winner.source.name]
    lost = Reason("outranked", f"The holder's source is trusted {theirs}, and this one {ours}.", other=winner)
    memory.superseded_by = winner.uid
    if _place(proposal, snapshot, Status.SUPERSEDED):
        _record(proposal, snapshot, EventType.OUTRANKED, found.reasons, trust=ruling.scores, by=winner.uid)
        sampling.record(snapshot.change, proposal, Decider.TRUST, Choice.OLD, found.own + found.opposed)
    return Result(Outcome.OUTRANKED, [*found.reasons, lost], memory, current=ruling.lost_to)


def admit(
    proposal: Proposal, snapshot: Snapshot, found: Conflicts, ruling: Ruling, reservation: Reservation | None
) -> Result:
    memory, change, scores = proposal.memory, snapshot.change, ruling.scores or None
    replaced, reasons = found.own + ruling.displaced, proposal.evidence.remarks + found.reasons
    memory.admitted, memory.supersedes = True, [each.uid for each in replaced]
    if _place(proposal, snapshot, Status.ACTIVE):
        _record(proposal, snapshot, EventType.ADMITTED, reasons, trust=scores)
        add_findings(change, memory, found.contradictions)
        _replace(proposal, change, replaced, reservation, trust=scores)
        if scores:
            sampling.record(change, proposal, Decider.TRUST, Choice.NEW, replaced)
        elif proposal.evidence.vouched or any(each.model for each in found.updates):
            sampling.record(change, proposal, Decider.MODEL, Choice.NEW, replaced)
    return Result(Outcome.ADMITTED, reasons, memory)


def _replace(
    proposal: Proposal,
    change: Change,
    replaced: list[Memory],
    reservation: Reservation | None,
    **details: Any,
) -> None:
    for old in replaced:
        supersede(change, old, proposal.memory, actor=proposal.actor.name, **details)
    if reservation:
        reservation.spent = True
        change.save(reservation)


def settle(
    proposal: Proposal,
    snapshot: Snapshot,
    held_for: list[Reason],
    found: Conflicts,
    rule: Rule,
    reservation: Reservation | None,
) -> Result:
    """As a reviewer's choice would, with no review and no trust earned. A loser is kept, to be reopened."""
    memory, rivals = proposal.memory, found.own + found.opposed
    choice = Choice.NEW if rule.choice == Choice.BOTH and not rivals else rule.choice
    reasons = [*held_for, Reason("rule", f"Rule {rule.uid} settled this write in place of a reviewer.")]
    replaced, current = rivals if choice == Choice.NEW else [], rivals if choice == Choice.OLD else []
    if choice == Choice.OLD:
        status, outcome = Status.REJECTED, Outcome.OUTRANKED if rivals else Outcome.REFUSED
        memory.removed_by = RULE_ACTOR + rule.uid
    else:
        status, outcome = Status.ACTIVE, Outcome.ADMITTED
        memory.admitted, memory.supersedes = True, [each.uid for each in replaced]
    if _place(proposal, snapshot, status):
        _record(proposal, snapshot, EventType(outcome.value), reasons, rule=rule.uid)
        if memory.admitted:
            _replace(proposal, snapshot.change, replaced, reservation, rule=rule.uid)
        else:
            _remember_refusal(proposal, snapshot)
        sampling.record(snapshot.change, proposal, Decider.RULE, choice, rivals, rule)
    return Result(outcome, reasons, memory, current=current, rule=rule.uid)


def keep_as_history(proposal: Proposal, snapshot: Snapshot, reasons: list[Reason]) -> Result:
    """An imported row that was no longer active. With a reason against it, it can never be restored."""
    assert proposal.imported is not None
    memory = proposal.memory
    memory.admitted = not reasons and proposal.imported.status != Status.REJECTED
    note = None if proposal.write.dry_run else snapshot.change.note(proposal.imported.reason, memory)
    if _place(proposal, snapshot, proposal.imported.status):
        add_findings(snapshot.change, memory, reasons)
        _record(proposal, snapshot, EventType.IMPORTED, reasons, note=note)
    return Result(Outcome.ADMITTED, reasons, memory)


def _end(proposal: Proposal, now: datetime) -> datetime | None:
    if proposal.write.ttl_seconds:
        return now + timedelta(seconds=proposal.write.ttl_seconds)
    return proposal.imported.expires_at if proposal.imported else None


def _place(proposal: Proposal, snapshot: Snapshot, status: str) -> bool:
    """Finish the memory and, unless this is a dry run, store it with any subjects that are new."""
    memory, now = proposal.memory, snapshot.now
    memory.status, memory.stored_at, memory.expires_at = status, now, _end(proposal, now)
    memory.created_at = min(proposal.imported.created_at or now, now) if proposal.imported else now
    memory.rank = decay.rank(
        memory.weight, memory.created_at, proposal.settings.half_life_days, memory.pinned
    )
    if proposal.write.dry_run:
        return False
    snapshot.change.add(memory, proposal.terms)
    snapshot.comparison.keep_vectors(snapshot.change, memory)
    snapshot.activation.remember(memory, proposal.terms)
    snapshot.landed[memory.uid] = memory
    snapshot.bursts.count(proposal)
    for probe, name in proposal.subjects.items():
        if probe not in snapshot.known_subjects:
            snapshot.known_subjects.add(probe)
            subject = new_row(Subject, scope=memory.scope, audience=memory.audience)
            subject.content = SubjectContent(name, memory.content.scope)
            snapshot.change.add(subject)
    return True


def _record(proposal: Proposal, snapshot: Snapshot, kind: str, reasons: list[Reason], **details: Any) -> None:
    memory, actor = proposal.memory, proposal.actor.name
    details |= _judged(proposal, snapshot, reasons)
    record_birth(snapshot.change, memory, kind, actor=actor, codes=codes_of(reasons) or None, **details)
    if memory.uid in snapshot.erased:
        snapshot.change.record(EventType.ERASURE_OVERRIDDEN, actor=actor, memory=memory)


def _judged(proposal: Proposal, snapshot: Snapshot, reasons: list[Reason]) -> dict[str, Any]:
    """Who judged, and each score of a model's that had a part in the verdict."""
    judge, support = snapshot.comparison.judge or RULES, proposal.evidence.support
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
