"""Reviews, each set against whatever holds its write's place now."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from governance import clock
from governance.errors import NotFound
from governance.models import Finding, Memory, Note, Review, ReviewStatus, Status
from governance.models.review import CONTRADICTIONS
from governance.proofs.sealing import sha256
from governance.queries import access, paging, replacements, unseal
from governance.queries.actors import STAFF, Actor
from governance.queries.neighbours import Lookups, Neighbours
from governance.queries.paging import Page


@dataclass
class Case:
    """A review with all that its decision rests on."""

    review: Review
    findings: list[Finding]
    rivals: list[Memory]

    @property
    def memory(self) -> Memory:
        return self.review.memory

    @property
    def version(self) -> str:
        facts = [self.review.uid, str(self.review.revision), *sorted(rival.uid for rival in self.rivals)]
        return sha256(" ".join(facts).encode()).hex()[:16]


def find(uid: str, *, actor: Actor, scope: str | None = None) -> Case:
    found = cases(access.reviews(actor, scope).filter(uid=uid), actor=actor, scope=scope)
    if not found:
        raise NotFound("There is no such review.")
    return found[0]


def among(uids: list[str], *, actor: Actor) -> dict[str, Case]:
    return {case.review.uid: case for case in cases(access.reviews(actor).filter(uid__in=uids), actor=actor)}


def against_today(case: Case, *, actor: Actor) -> Case:
    """A withdrawn review keeps no rivals, so this sets it against what holds its write's place now."""
    today = Case(case.review, case.findings, [])
    if not case.memory.is_erased:
        _find_rivals([today], actor, clock.now())
    return today


def listed(
    status: str = ReviewStatus.OPEN,
    *,
    actor: Actor,
    scope: str | None = None,
    limit: int = paging.DEFAULT_LIMIT,
    cursor: str | None = None,
    assignee: str | None = None,
) -> Page[Case]:
    """Oldest first."""
    rows = access.reviews(actor, scope).filter(status=status)
    if assignee:
        actor.require(STAFF, "see who has a review")
        rows = rows.exclude(assignee="").filter(assignee=assignee)
    page = paging.by_id(rows, limit, cursor)
    return Page(cases(page.items, actor=actor, scope=scope), page.next)


def cases(reviews: Iterable[Review], *, actor: Actor, scope: str | None = None) -> list[Case]:
    """For reviews that the actor may see, in a number of queries that does not grow with them."""
    reviews, now = list(reviews), clock.now()
    unseal.memories(unseal.attach(reviews, "memory", Memory))
    unseal.rows(unseal.attach(reviews, "note", Note))
    findings = defaultdict(list)
    for finding in unseal.rows(Finding.objects.filter(review__in=reviews).order_by("id")):
        findings[finding.review_id].append(finding)
    found = [Case(review, findings[review.id], []) for review in reviews]
    _find_rivals([case for case in found if case.review.status == ReviewStatus.OPEN], actor, now)
    past = {uid for review in reviews for uid in review.rivals}
    by_uid = {each.uid: each for each in unseal.memories(access.memories(actor, scope).filter(uid__in=past))}
    for case in found:
        case.rivals += [by_uid[uid] for uid in case.review.rivals if uid in by_uid]
    return found


def _find_rivals(found: list[Case], actor: Actor, now: datetime) -> None:
    if not found:
        return
    lookups = [Lookups(case.memory) for case in found]
    neighbours = Neighbours(lookups, now)
    for case, each in zip(found, lookups, strict=True):
        case.rivals = neighbours.holders(each) + neighbours.duplicates(each)
        case.rivals += [other for other, _ in neighbours.contradicted(each)]
    # Only a finding knows what a model saw, or the rules of the release that held the write.
    at_hand = {rival.id: rival for case in found for rival in case.rivals}
    naming = [each for case in found for each in _contradictions(case)]
    for finding in naming:
        if finding.other_id in at_hand:
            finding.other = at_hand[finding.other_id]
    others = unseal.attach(naming, "other", Memory)
    standing = {
        each.uid: each for each in unseal.memories(e for e in others if e.status_at(now) == Status.ACTIVE)
    }
    named = [
        [*case.memory.supersedes, *(each.other.uid for each in _contradictions(case) if each.other)]
        for case in found
    ]
    gone = {uid for uids in named for uid in uids if uid not in standing}
    successors = standing | replacements.active(gone, actor.tenant, now)
    hidden = access.hidden_memories(actor, {each.uid for each in successors.values()})
    for case, uids in zip(found, named, strict=True):
        held = case.memory
        rivals = case.rivals + [
            successor
            for uid in uids
            if (successor := successors.get(uid))
            and successor.uid not in hidden
            and (successor.audience == held.audience or successor.source_id == held.source_id)
        ]
        case.rivals = list({rival.uid: rival for rival in rivals}.values())


def _contradictions(case: Case) -> list[Finding]:
    return [each for each in case.findings if each.code in CONTRADICTIONS and each.other_id]
