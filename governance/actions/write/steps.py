"""Steps 1 to 5 of the pipeline. Each looks and reports; none changes anything."""

from collections.abc import Sequence
from dataclasses import replace

from governance.actions import reserve
from governance.actions.activation import Obstacles
from governance.actions.write.evidence import Treatment
from governance.actions.write.proposal import Proposal
from governance.actions.write.snapshot import Snapshot
from governance.models import Memory, Reservation, Role, Status
from governance.queries import actors
from governance.rules import trust
from governance.rules.reasons import Reason

# (reasons to refuse, reasons to hold)
Objections = tuple[list[Reason], list[Reason]]


def erased_subject(proposal: Proposal, snapshot: Snapshot, obstacles: Obstacles) -> Objections:
    if proposal.memory.uid in snapshot.erased_rows:
        return [Reason("previously_erased", "This row was imported before, and erased.")], []
    if not obstacles.erased:
        return [], []
    if not proposal.write.acknowledge_erasure:
        hint = "If they agree to be remembered again, send `acknowledge_erasure`, and a person will decide."
        return [replace(obstacles.erased, hint=hint)], []
    return [], [] if proposal.actor.role == Role.ADMIN else [obstacles.erased]


def grounding(proposal: Proposal, snapshot: Snapshot) -> Objections:
    evidence = proposal.evidence
    if evidence.treatment == Treatment.REFUSE:
        return evidence.reasons, []
    if evidence.treatment == Treatment.HOLD:
        return [], evidence.reasons
    if proposal.claim in snapshot.refused and not evidence.lifts_refusal:
        lack = (
            "the rules cannot prove it from its evidence"
            if proposal.write.evidence
            else "now has no evidence"
        )
        refused = Reason("previously_refused", f"This claim was refused within the last day, and {lack}.")
        return [], [refused, *evidence.reasons]
    return [], []


def refuses_personal_data(proposal: Proposal) -> bool:
    """The one tripwire that can refuse: a held write would store the number."""
    refusing = proposal.settings.personal_data == "refuse"
    return refusing and any(hit.code == "personal_data" for hit in proposal.tripped)


def reservation(proposal: Proposal, snapshot: Snapshot) -> tuple[Reservation | None, list[Reason]]:
    """The write's valid reservation, or why it is stale."""
    token, memory = proposal.write.reservation, proposal.memory
    if not token:
        return None, []
    found = snapshot.reservations.get(actors.token_digest(token))
    if found is None or found.source_id != memory.source_id:
        code, cause = "reservation_unknown", "This source has no such reservation."
    elif found.slot != reserve.slot(token, memory):
        code, cause = "reservation_mismatch", "The reservation is for another key, audience or scope."
    elif found.spent:
        code, cause = "reservation_spent", "The reservation has been used."
    elif found.expires_at <= snapshot.now:
        code, cause = "reservation_expired", "The reservation has expired."
    elif set(found.holders) != {
        each.uid for each in snapshot.neighbours.holders(proposal.lookups)
    } or snapshot.key_changed_since(proposal, found.seq):
        code, cause = "key_changed", "The key has changed since it was reserved."
    else:
        return found, []
    return None, [Reason(code, cause, hint="Read the current value, reserve the key again, and write anew.")]


def outdated(named: Sequence[Memory], snapshot: Snapshot) -> list[Reason]:
    hint = "Read what is active now, and supersede that."
    return [
        Reason(
            "already_replaced", f"Memory {each.uid} is {each.status_at(snapshot.now)}, not active.", hint=hint
        )
        for each in named
        if each.status_at(snapshot.now) != Status.ACTIVE
    ]


def tripwires(proposal: Proposal, snapshot: Snapshot, opposed: Sequence[Memory]) -> list[Reason]:
    hits, source = [], proposal.memory.source
    established = [
        each.source.name
        for each in opposed
        if each.source_id != source.id and round(snapshot.trust(each.source), 3) >= trust.ESTABLISHED
    ]
    if established and snapshot.ledger(source).wins == 0:
        hits.append(
            Reason("newcomer", f"A source with no wins contests {established[0]}, which is well trusted.")
        )
    hits += snapshot.bursts.check(proposal)
    hits += snapshot.scope_users.check(proposal)
    hits += proposal.tripped
    return hits
