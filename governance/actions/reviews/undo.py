"""Taking a decision back, with new events: the old ones stay."""

from governance import judges
from governance.actions import trust
from governance.actions.activation import Activation, Obstacles
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.decide import held_for, require_decider
from governance.actions.reviews.open import add_findings
from governance.errors import Conflict
from governance.models import EventType, Memory, ReviewStatus, Status
from governance.queries import reviews, rollbacks, unseal
from governance.queries.actors import Actor
from governance.queries.neighbours import Lookups
from governance.queries.reviews import Case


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
    reopen(change, case, reason, comparison)
    trust.take_back(change, [case.review])
    change.flush()


def reopen(change: Change, case: Case, reason: str, comparison: Comparison) -> None:
    """All of an undo but for trust, which is cheaper to take back for many reviews at once."""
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
    if rollbacks.covered(returning, change.tenant):
        raise Conflict("A memory that would return has been rolled back since.", code="touched_since")
    lookups, known = [Lookups(memory, returns=True) for memory in returning], {*review.before, *review.rivals}
    activation = Activation.of(change, comparison, lookups)
    obstacles = {each.memory.uid: _come_since(activation, each, known) for each in lookups}

    note = change.note(reason, case.memory)
    for memory in touched:
        if found := obstacles.get(memory.uid):
            if activation.reasons_to_wait(memory, found):
                activation.bring_back(memory, found, note)
                continue
            add_findings(change, memory, found.contradictions())
        before = review.before[memory.uid]
        change.move(memory, before["status"], EventType.REVERTED, review=review, note=note)
        # The revision goes back too, so that the decision before this one can be undone in turn.
        for name, value in before.items():
            setattr(memory, name, value)
        memory.revision = max(memory.revision, 0)
    change.record(
        EventType.REVIEW_UNDONE,
        source=case.memory.source,
        review=review,
        note=note,
        choice=review.choice,
        held=held_for(case),
    )
    review.status, review.choice, review.decided_by, review.decided_at = ReviewStatus.OPEN, "", "", None
    review.note, review.rivals, review.before, review.bulk = None, [], {}, None
    review.revision += 1
    change.save(review)
    change.flush()


def _come_since(activation: Activation, of: Lookups, known: set[str]) -> Obstacles:
    """Raises where the memory's very place is taken."""
    found = activation.since_it_left(of.memory, activation.check(of).without(known))
    if found.holders or found.twins:
        raise Conflict("Another memory has taken the place since this decision.", code="touched_since")
    return found
