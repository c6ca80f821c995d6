"""One choice for many reviews, and its undo. Each is an ordinary decision, with its own version check."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from governance import clock, inputs, judges
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews import decide, undo
from governance.errors import Conflict, Forbidden, Invalid, NotFound
from governance.models import Choice, EventType, Status
from governance.queries import access, events, paging, queue, reviews, unseal
from governance.queries.actors import DECIDERS, Actor
from governance.queries.reviews import Case
from governance.rules.text import canonical, normalise

LIMIT = 200  # bounds how long the tenant's writers wait
CHOICES = (Choice.OLD, Choice.NEW, Choice.BOTH)
# Reasons that lie in a write's own text, and that a harmless burst around it would hide.
_ALARMING = {
    "injection",
    "secret",
    "personal_data",
    "previously_erased",
    "previously_rejected",
    "previously_refused",
    "missing_scope",
}


@dataclass
class BulkResult:
    done: int = 0
    left: Counter[str] = field(default_factory=Counter)  # by cause
    batch: str = ""  # the stretch of the ledger that holds the decisions; `take_back` takes it


@dataclass
class Preview:
    cases: list[Case]  # the alarming ones first, if they would be let in
    left_out: dict[str, str]  # why, by review id
    alarms: Counter[str]  # by reason code, among those that would be let in
    beyond: int  # how many more match

    @property
    def ready(self) -> list[Case]:
        return [case for case in self.cases if case.review.uid not in self.left_out]

    @property
    def rival_count(self) -> int:
        return len({rival.uid for case in self.ready for rival in case.rivals})


def preview(wanted: queue.QueueFilter, uids: list[str] | None, choice: str, *, actor: Actor) -> Preview:
    """What `decide_all` would do with the named reviews, or with all that match."""
    _require_choice(choice, actor)
    cases, total = queue.selection(wanted, uids, LIMIT, actor=actor)
    found = Preview(cases, _left_out(cases, choice, actor), Counter(), total - len(cases))
    if choice != Choice.OLD:
        found.alarms.update(code for case in found.ready for code in _alarms(case))
    if found.alarms:
        cases.sort(key=lambda case: not _alarms(case))
    return found


def _require_choice(choice: str, actor: Actor) -> None:
    actor.require(DECIDERS, "decide reviews")
    if choice not in CHOICES:
        raise Invalid(f"choice: must be one of {', '.join(CHOICES)}")


def _alarms(case: Case) -> set[str]:
    return {finding.code for finding in case.findings} & _ALARMING


def _left_out(cases: list[Case], choice: str, actor: Actor) -> dict[str, str]:
    found, now = {}, clock.now()
    contested: set[object] = set()
    for case in cases:
        held, content = case.memory, case.memory.content
        places: set[object] = {rival.uid for rival in case.rivals} if choice == Choice.NEW else set()
        if choice != Choice.OLD:
            said = canonical(content.text), content.date, *sorted(content.subjects)
            places.add((held.scope, held.audience, normalise(content.key) if content.key else said))
        if held.source.name == actor.name:
            found[case.review.uid] = "It is your own write."
        elif held.status_at(now) == Status.EXPIRED:
            found[case.review.uid] = "It has expired."
        elif places & contested:
            found[case.review.uid] = "An earlier write in this list takes the same place."
        else:
            contested |= places
    return found


def decide_all(versions: Mapping[str, str], choice: str, reason: str = "", *, actor: Actor) -> BulkResult:
    """Decide the reviews that are still at the given versions, oldest first, and leave the rest."""
    _require_choice(choice, actor)
    if not 0 < len(versions) <= LIMIT:
        raise Invalid(f"Choose between 1 and {LIMIT} reviews.")
    decisions = {
        uid: inputs.parse(decide.Decision, {"choice": choice, "version": version, "reason": reason})
        for uid, version in versions.items()
    }
    comparison = Comparison(judges.models(urgent=False) if choice in decide.LETTING_IN else None, actor)

    def work(change: Change) -> BulkResult:
        outcome, start = BulkResult(), change.head.size
        found = reviews.cases(
            access.reviews(actor).filter(uid__in=list(versions)).order_by("id"), actor=actor
        )
        if len(found) < len(versions):
            raise NotFound("There is no such review.")
        comparison.confirm(change, [case.memory for case in found if case.memory.status == Status.PENDING])
        for case in found:
            uid = case.review.uid
            # A rejection changes nobody's rivals. After an acceptance they must be read again.
            current = case if choice == Choice.OLD else reviews.find(uid, actor=actor)
            try:
                decide.carry_out(change, current, decisions[uid], comparison)
                outcome.done += 1
            except (Conflict, Forbidden) as problem:
                outcome.left[problem.message] += 1
        outcome.batch = paging.cursor_of(start, change.head.size)
        return outcome

    return comparison.run(work)


def take_back(batch: str, *, actor: Actor) -> BulkResult:
    """Undo the actor's own decisions in a batch, newest first, but for those that have been built on."""
    actor.require(DECIDERS, "undo decisions")
    start, end = paging.numbers_in(batch, 2)
    wanted = events.EventFilter(types=(EventType.REVIEW_DECIDED,), actor=actor.name)
    comparison = Comparison(judges.models(urgent=False), actor)

    def work(change: Change) -> BulkResult:
        outcome = BulkResult()
        made = (
            events.matching(wanted, actor=actor).filter(seq__gt=start, seq__lte=end).order_by("-id")[:LIMIT]
        )
        before = (
            access.reviews(actor).filter(id__in=[event.review_id for event in made]).values_list("before")
        )
        returning = [uid for (each,) in before for uid in each if each[uid]["status"] == Status.ACTIVE]
        comparison.confirm(change, unseal.memories(access.memories(actor).filter(uid__in=returning)))
        for event in made:
            case = reviews.find(event.entry["review"], actor=actor)
            try:
                if case.review.decided_at != event.at:
                    raise Conflict("The decision was already undone.")
                undo.take_back(change, case, "", comparison)
                outcome.done += 1
            except Conflict as problem:
                outcome.left[problem.message] += 1
        return outcome

    return comparison.run(work)
