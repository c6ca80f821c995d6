"""Taking a decision back, with new events: the old ones stay."""

from governance import judges
from governance.actions import restore, trust
from governance.actions.activation import Activation, hold_or_flag
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.decide import held_for, require_decider
from governance.errors import Conflict
from governance.models import EventType, Memory, ReviewStatus, Status
from governance.queries import reviews, rollbacks, unseal
from governance.queries.actors import Actor
from governance.queries.neighbours import Lookups
from governance.queries.reviews import Case
from governance.rules.reasons import Reason


def undo(
    uid: str, reason: str = "", *, actor: Actor, scope: str | None = None, version: str | None = None
) -> Case:
    """With `version`, only the decision that the caller saw is undone."""
    comparison = Comparison(judges.models(), actor)

    def work(change: Change) -> Case:
        case = reviews.find(uid, actor=actor, scope=scope)
        if version is not None and version != case.version:
            raise Conflict("This decision has already been undone or replaced.", code="stale_version")
        take_back(change, case, reason, comparison)
        return reviews.find(uid, actor=actor, scope=scope)

    return comparison.run(work)


def take_back(change: Change, case: Case, reason: str, comparison: Comparison) -> None:
    """`case` must have been read under this change's lock. Raises before it changes anything."""
    review = case.review
    require_decider(case, change.actor)
    if review.status != ReviewStatus.DECIDED:
        raise Conflict(f"The review is {review.status}, so there is no decision to undo.", code="not_decided")
    touched = unseal.memories(
        Memory.objects.filter(tenant=change.tenant, uid__in=review.before).order_by("id")
    )
    if any(each.revision != review.before[each.uid]["revision"] + 1 for each in touched):
        raise Conflict(
            "A memory has changed since this decision, so it cannot be undone.", code="touched_since"
        )
    returning = [each for each in touched if review.before[each.uid]["status"] == Status.ACTIVE]
    contested = _contested(change, comparison, returning, known={*review.before, *review.rivals})

    note = change.note(reason, case.memory)
    for memory in touched:
        if against := hold_or_flag(change, memory, [], contested.get(memory.uid, [])):
            restore.reinstate(change, memory, against, note)
            continue
        before = review.before[memory.uid]
        change.move(memory, before["status"], EventType.REVERTED, review=review, note=note)
        # The revision goes back too, so that the decision before this one can be undone in turn.
        for name, value in before.items():
            setattr(memory, name, value)
        memory.revision = max(memory.revision, 0)
    trust.take_back(change, review)
    change.record(
        EventType.REVIEW_UNDONE,
        source=case.memory.source,
        review=review,
        note=note,
        choice=review.choice,
        held=held_for(case),
    )
    review.status, review.choice, review.decided_by, review.decided_at = ReviewStatus.OPEN, "", "", None
    review.note, review.rivals, review.before = None, [], {}
    review.revision += 1
    change.save(review)
    change.flush()


def _contested(
    change: Change, comparison: Comparison, returning: list[Memory], known: set[str]
) -> dict[str, list[Reason]]:
    """By memory, what has become active against it since. Raises where its very place is taken."""
    if rollbacks.covered(returning, change.tenant):
        raise Conflict("A memory that would return has been rolled back since.", code="touched_since")
    lookups = [Lookups(memory) for memory in returning]
    activation = Activation.of(change, comparison, lookups)
    for each in lookups:
        taken = activation.neighbours.holders(each) + activation.neighbours.duplicates(each)
        if any(other.uid not in known for other in taken):
            raise Conflict("Another memory has taken the place since this decision.", code="touched_since")
    return {each.memory.uid: activation.new_contradictions(each, but=known) for each in lookups}
