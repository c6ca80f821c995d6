"""A person's decision on a held write."""

from dataclasses import replace
from typing import Any, NoReturn, Self

from pydantic import model_validator

from governance import clock, inputs, judges
from governance.actions import sources, trust
from governance.actions.activation import NOT_JUDGED, Activation, Obstacles
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.open import add_findings, supersede
from governance.actions.write import screening, store
from governance.errors import Conflict, Forbidden, Invalid, Unavailable
from governance.models import Choice, Claim, EventType, Memory, Note, ReviewStatus, Status
from governance.models.base import new_uid
from governance.queries import reviews
from governance.queries.actors import DECIDERS, Actor
from governance.queries.neighbours import Lookups
from governance.queries.reviews import Case
from governance.rules import decay, repeats, subjects
from governance.rules import trust as trust_rules
from governance.rules.reasons import Reason

# What a decision may change on a memory, and an undo puts back.
UNDONE_FIELDS = ("status", "admitted", "supersedes", "superseded_by", "removed_by", "revision")
LETTING_IN = (Choice.NEW, Choice.BOTH, Choice.EDIT)


class NewRivals(Conflict):
    code = "stale_version"


class Decision(inputs.Input):
    choice: Choice
    version: inputs.Label
    reason: inputs.Reason | None = None
    text: inputs.Text | None = None
    scope: inputs.Label | None = None

    @model_validator(mode="after")
    def _text_goes_with_edit(self) -> Self:
        if (self.choice == Choice.EDIT) != (self.text is not None):
            raise ValueError("text: is needed for the choice `edit`, and for no other")
        return self


def decide(uid: str, decision: Decision, *, actor: Actor) -> Case:
    comparison, edit_uid = (
        Comparison(judges.models() if decision.choice in LETTING_IN else None, actor),
        new_uid(),
    )

    def work(change: Change) -> Case | NewRivals:
        try:
            case = reviews.find(uid, actor=actor, scope=decision.scope)
            return carry_out(change, case, decision, comparison, edit_uid)
        except NewRivals as problem:
            return problem  # what was found must be committed

    if isinstance(done := comparison.run(work), NewRivals):
        raise done
    return done


def require_decider(case: Case, actor: Actor) -> None:
    actor.require(DECIDERS, "decide reviews")
    if case.memory.source.name == actor.name:
        raise Forbidden("Nobody decides the review of their own write.", code="own_write")


def _source_name(actor: Actor) -> str:
    """Under which the actor's rewrites are stored."""
    return actor.name.replace(":", ".")


def held_for(case: Case) -> dict[str, Any]:
    """Why and when the write was held, so that verdicts can be tallied by reason."""
    hour = case.review.opened_at.replace(minute=0, second=0, microsecond=0)
    return {"codes": sorted({finding.code for finding in case.findings}), "hour": clock.rfc3339(hour)}


def carry_out(
    change: Change,
    case: Case,
    decision: Decision,
    comparison: Comparison,
    edit_uid: str = "",
    bulk: int | None = None,
) -> Case:
    """`case` must have been read under this change's lock. Only `NewRivals` is raised after a change."""
    review, held, choice = case.review, case.memory, decision.choice
    require_decider(case, change.actor)
    if review.status != ReviewStatus.OPEN:
        raise Conflict(f"The review is already {review.status}.", code=f"already_{review.status}")
    if held.status_at(change.now) == Status.EXPIRED:
        raise Conflict("The held write has expired.", code="expired")
    if decision.version != case.version:
        raise Conflict("What holds this write's place has changed. Look at it again.", code="stale_version")
    edited = _edited(change, case, decision.text, edit_uid) if decision.text else None
    found = _check(change, case, edited, comparison) if choice in LETTING_IN else None
    replaced, kept_twin = _displacing(case, choice, found)
    review.note = note = change.note(decision.reason or "", held)
    touched = [held, *replaced]
    review.before = {each.uid: {name: getattr(each, name) for name in UNDONE_FIELDS} for each in touched}
    review.rivals = [rival.uid for rival in case.rivals]
    review.status, review.choice, review.bulk = ReviewStatus.DECIDED, choice, bulk
    review.decided_by, review.decided_at = change.actor.name, change.now
    review.revision += 1
    change.save(review)
    Claim.objects.filter(review=review).delete()
    _move_memories(change, case, edited, replaced, kept_twin, note)
    if found and found.erased and not kept_twin:
        change.record(EventType.ERASURE_OVERRIDDEN, memory=edited or held)
    if found and edited:  # a reviewer's text is not held again, but what else it contradicts is marked
        comparison.keep_vectors(change, edited)
        add_findings(change, edited, found.contradictions(but=review.rivals))
    change.record(
        EventType.REVIEW_DECIDED,
        source=held.source,
        review=review,
        note=note,
        choice=str(choice),
        held=held_for(case),
        bulk=bulk,
    )
    parties = {each.source_id: each.source for each in [held, *case.rivals]}
    for source, won in _outcomes(case).items():
        if parties[source].name != _source_name(change.actor):  # nobody is the judge of their own trust
            trust.credit(change, parties[source], int(won), int(not won), review)
    change.flush()
    return case


def _check(change: Change, case: Case, edited: Memory | None, comparison: Comparison) -> Obstacles:
    """Raises for what the reviewer has not seen: things have come since, and an edit is new to the judges."""
    lookups, shown = Lookups(edited or case.memory), {rival.uid for rival in case.rivals}
    found = Activation.of(change, comparison, [lookups]).check(lookups)
    if not found.judged:
        raise Unavailable(f"{NOT_JUDGED.message} Decide again.", code="not_judged")
    unseen = found.without(shown)
    if unseen.twins:
        raise Conflict(f"The same text is active as memory {unseen.twins[0].uid}.", code="duplicate")
    if found.erased and not any(finding.code == found.erased.code for finding in case.findings):
        if edited:
            raise Invalid(f"{found.erased.field}: names someone who was erased", code=found.erased.code)
        case.review.revision += 1  # its rivals are the same, and its version must not be
        change.save(case.review)
        _contest(change, case, [found.erased], "names someone who has since been erased")
    if unseen.opposed and not edited:
        _contest(change, case, unseen.contradictions(), "also contradicts another memory, which is now shown")
    return found


def _contest(change: Change, case: Case, found: list[Reason], cause: str) -> NoReturn:
    add_findings(change, case.memory, found, case.review)
    change.record(
        EventType.REVIEW_CONTESTED,
        memory=case.memory,
        review=case.review,
        judge=found[0].model or None,
        outdates=max(each.model_score or 0 for each in found) or None,
    )
    change.flush()
    raise NewRivals(f"This write {cause}. Look at it again.")


def _displacing(case: Case, choice: str, found: Obstacles | None) -> tuple[list[Memory], Memory | None]:
    """The rivals that go, and the twin that stays in the held write's stead.

    One text is never active twice. A twin stays if it holds a key that the write would not, and under
    `both` also if it lasts as long.
    """
    held, twins = case.memory, found.twins if found and choice != Choice.EDIT else []

    def stays(twin: Memory) -> bool:
        lasts = not twin.expires_at or (held.expires_at is not None and held.expires_at <= twin.expires_at)
        return bool(twin.content.key and not held.content.key) or (choice == Choice.BOTH and lasts)

    kept = next(filter(stays, twins), None)
    if choice in (Choice.OLD, Choice.BOTH):
        return [rival for rival in case.rivals if rival in twins and not kept], kept
    return [rival for rival in case.rivals if not (kept and rival in twins)], kept


def _outcomes(case: Case) -> dict[int, bool]:
    """Of two sources that say the same, neither beats the other."""
    held, choice = case.memory, case.review.choice
    said = held.content.text
    opposed = [
        each
        for each in case.rivals
        if choice == Choice.NEITHER or not repeats.same_text(each.content.text, said)
    ]
    if case.rivals and not opposed:
        return {}
    return trust_rules.outcomes(choice, held.source_id, [each.source_id for each in opposed])


def _move_memories(
    change: Change,
    case: Case,
    edited: Memory | None,
    replaced: list[Memory],
    kept_twin: Memory | None,
    note: Note | None,
) -> None:
    held, choice = case.memory, case.review.choice
    details: dict[str, Any] = {
        "review": case.review,
        "note": note,
        "choice": str(choice),
        "bulk": case.review.bulk,
    }
    if edited:
        edited.source = sources.get_or_add(change, _source_name(change.actor))
        edited.supersedes = [held.uid, *case.review.rivals]
        store.record_birth(change, change.add(edited), EventType.ADMITTED, **details)
        # An undo has nothing to return the reviewer's text to, so it withdraws it.
        case.review.before[edited.uid] = {"status": Status.DELETED, "admitted": False, "revision": -1}
        for old in [held, *replaced]:
            supersede(change, old, edited, **details)
    elif kept_twin:
        for old in [held, *replaced]:
            supersede(change, old, kept_twin, **details)
    elif choice in (Choice.NEW, Choice.BOTH):
        # A restored memory keeps what it had superseded, which a rollback brings back.
        earlier = Memory.objects.filter(tenant=change.tenant, uid__in=held.supersedes, superseded_by=held.uid)
        held.admitted, held.supersedes = True, [each.uid for each in (*earlier, *replaced)]
        change.move(held, Status.ACTIVE, EventType.ACCEPTED, **details)
        for old in replaced:
            supersede(change, old, held, **details)
    else:
        change.move(held, Status.REJECTED, EventType.REJECTED, **details)
        for old in replaced:
            old.removed_by = change.actor.name
            change.move(old, Status.ARCHIVED, EventType.ARCHIVED, **details)


def _edited(change: Change, case: Case, text: str, uid: str) -> Memory:
    """The reviewer's text in the held write's place, screened as any write is."""
    held, settings = case.memory, change.actor.settings
    memory = Memory(
        uid=uid,
        tenant=change.tenant,
        scope=held.scope,
        audience=held.audience,
        status=Status.ACTIVE,
        admitted=True,
        by_person=True,
        importance=held.importance,
        rank=decay.rank(held.importance, change.now, settings.half_life_days, False),
        created_at=change.now,
        stored_at=change.now,
        expires_at=held.expires_at,
    )
    memory.content = replace(held.content, text=text, evidence=None, source_kind=None, import_id=None)
    speaker = held.content.speaker
    if tuple(held.content.subjects) == subjects.read_subjects(held.content.text, speaker):
        # They were read from the old text, and the new one may be about someone else.
        memory.content.subjects = list(subjects.read_subjects(text, speaker)) or held.content.subjects
    for hit in screening.text_tripwires(memory.content, settings):
        if hit.field in ("text", "key", "scope"):
            raise Invalid(f"{hit.field}: still trips the {hit.code} tripwire. {hit.message}", code=hit.code)
        field = str(hit.field)  # a label that tripped is left behind with the held write
        setattr(memory.content, field, getattr(memory.content_class(), field))
    return memory
