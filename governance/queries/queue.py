"""The reviewers' queue: filtered, counted, with bursts folded, and walked in order."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet, Subquery, Sum

from governance import clock
from governance.models import Claim, Finding, Review, ReviewStatus, Source, StatusGroup, TrustLedger
from governance.queries import access, memories, paging, reviews, search
from governance.queries.actors import STAFF, Actor
from governance.queries.changes import Place
from governance.queries.paging import Page
from governance.queries.reviews import Case
from governance.storage.terms import Terms

BURST = "burst"
OWN, OTHERS = "own", "others"
COUNTED = 1000  # a review's page counts no further, so that a long queue does not slow each decision


@dataclass(frozen=True)
class QueueFilter:
    status: str = ReviewStatus.OPEN
    reason: str = ""
    source: str = ""
    key: str = ""
    q: str = ""  # all of these words
    older_than: timedelta | None = None
    assigned: str = ""  # "mine" or "nobody"
    burst: bool = False  # part of one, whatever `reason` asks for besides
    only: str = ""  # held for just these reasons, with commas between
    against: str = ""  # OWN if it contests only its source's memories, OTHERS if anyone else's
    bulk: int | None = None  # decided in this bulk decision


@dataclass(frozen=True)
class Row:
    case: Case
    burst: int  # how many reviews the row stands for, if it stands for a burst
    claimed_by: str
    within: dict[str, int]  # how many of a burst were held for each further reason


@dataclass(frozen=True)
class Counts:
    matching: int
    overdue: int


def open_count(*, actor: Actor) -> int:
    actor.require(STAFF, "see the queue")
    return TrustLedger.objects.filter(tenant=actor.tenant).aggregate(n=Sum("open_reviews"))["n"] or 0


def deadline(actor: Actor) -> timedelta:
    return timedelta(hours=actor.policy.settings.review_deadline_hours)


def matching(wanted: QueueFilter, *, actor: Actor) -> QuerySet[Review]:
    actor.require(STAFF, "see the queue")
    rows, terms = access.reviews(actor).filter(status=wanted.status), Terms(actor.tenant.id)
    if wanted.reason:
        rows = rows.filter(_held_for(wanted.reason))
    if wanted.burst:
        rows = rows.filter(_held_for(BURST))
    if wanted.only:
        rows = rows.filter(_held_only_for(wanted.only.split(",")))
    if wanted.against:
        rows = rows.filter(_contests(wanted.against))
    if wanted.bulk:
        rows = rows.filter(bulk=wanted.bulk)
    if wanted.source:  # with a join, the database would sort all of the source's reviews to find the first
        named = Source.objects.filter(tenant=actor.tenant, name=wanted.source)
        rows = rows.filter(source=Subquery(named.values("id")))
    if wanted.assigned:
        rows = rows.filter(assignee=actor.name if wanted.assigned == "mine" else "")
    if wanted.older_than:
        rows = rows.filter(opened_at__lte=clock.now() - wanted.older_than)
    required = [terms.word(word) for word in search.query_terms(wanted.q)]
    if wanted.q and not required:
        return rows.none()
    shelves = [int(StatusGroup.HELD)] if wanted.status == ReviewStatus.OPEN else list(StatusGroup.values)
    for term in required + ([terms.key(wanted.key)] if wanted.key else []):
        rows = rows.filter(memory__in=memories.posted_under(term, shelves, None))
    return rows


def listed(
    wanted: QueueFilter, *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Row]:
    """Open reviews oldest first, each source's burst as one row; closed ones newest first."""
    rows, is_open = matching(wanted, actor=actor), wanted.status == ReviewStatus.OPEN
    bursts: dict[int, int] = {}
    within: defaultdict[int, dict[str, int]] = defaultdict(dict)
    if is_open and not (wanted.source and (wanted.burst or wanted.only or wanted.reason == BURST)):
        groups = rows.filter(_held_for(BURST)).values("source").annotate(first=Min("id"), size=Count("id"))
        bursts = {group["first"]: group["size"] for group in groups}
        if bursts:
            further = Finding.objects.filter(review__in=rows.filter(_held_for(BURST))).exclude(code=BURST)
            counted = further.values_list("source", "code").annotate(Count("review", distinct=True))
            for source, code, count in counted.order_by("code"):
                within[source][code] = count
        rows = rows.filter(~_held_for(BURST) | Q(id__in=bursts))
    page = paging.by_id(rows, limit, cursor, newest_first=not is_open)
    holders = dict(_claims(clock.now()).filter(review__in=page.items).values_list("review", "holder"))
    items = [
        Row(
            case,
            size if (size := bursts.get(case.review.id, 0)) > 1 else 0,
            holders.get(case.review.id, ""),
            within[case.review.source_id],
        )
        for case in reviews.cases(page.items, actor=actor)
    ]
    return Page(items, page.next)


def counts(wanted: QueueFilter, *, actor: Actor) -> Counts:
    late = Q(status=ReviewStatus.OPEN, opened_at__lte=clock.now() - deadline(actor))
    rows = matching(wanted, actor=actor)
    return Counts(**rows.aggregate(matching=Count("id"), overdue=Count("id", filter=late)))


def reasons(status: str, *, actor: Actor) -> dict[str, int]:
    """How many reviews of a status were held for each reason."""
    findings = Finding.objects.filter(review__in=matching(QueueFilter(status), actor=actor))
    return dict(findings.values_list("code").annotate(Count("review", distinct=True)).order_by("code"))


def rough_total(wanted: QueueFilter, *, actor: Actor) -> tuple[int, bool]:
    """How many match, and whether there are more than that. The whole queue's count is kept."""
    if wanted == QueueFilter():
        return open_count(actor=actor), False
    found = matching(wanted, actor=actor).values("id")[: COUNTED + 1].count()
    return min(found, COUNTED), found > COUNTED


def selection(wanted: QueueFilter, uids: Collection[str] | None, *, actor: Actor) -> list[tuple[int, Place]]:
    """The named reviews that are open, or all that match, oldest first: their rows' ids, and their places."""
    rows = matching(wanted if uids is None else QueueFilter(), actor=actor)
    columns = rows.values_list("id", "memory__scope", "memory__audience")
    found = columns if uids is None else paging.where(columns, "uid", uids)
    return sorted((review, Place(scope, audience)) for review, scope, audience in found)


def around(review: Review, wanted: QueueFilter, *, actor: Actor) -> tuple[str | None, str | None, int]:
    """The ids of this review's neighbours in the list, and how many come before it, up to `COUNTED`."""
    uids = matching(wanted, actor=actor).values_list("uid", flat=True)
    before, after = (
        uids.filter(id__lt=review.id).order_by("-id"),
        uids.filter(id__gt=review.id).order_by("id"),
    )
    if wanted.status != ReviewStatus.OPEN:
        before, after = after, before
    previous = before.first()
    return previous, after.first(), before[:COUNTED].count() if previous else 0


def next_free(wanted: QueueFilter, after: str, *, actor: Actor) -> Review | None:
    """The next that this reviewer may decide and nobody else has claimed, going round to the oldest."""
    now = clock.now()
    taken = _claims(now).filter(tenant=actor.tenant).exclude(holder=actor.name)
    rows = matching(wanted, actor=actor).exclude(id__in=taken.values("review")).exclude(uid=after)
    rows = rows.filter(assignee__in=("", actor.name))
    rows = rows.exclude(source__name=actor.name).exclude(memory__expires_at__lte=now).order_by("id")
    last = Subquery(access.reviews(actor).filter(uid=after).values("id"))
    return (rows.filter(id__gt=last).first() if after else None) or rows.first()


def claim_on(review: Review) -> Claim | None:
    return _claims(clock.now()).filter(review=review).first()


def _claims(now: datetime) -> QuerySet[Claim]:
    return Claim.objects.filter(until__gt=now)


def _held_for(code: str) -> Q:
    return Q(Exists(Finding.objects.filter(review=OuterRef("pk"), code=code)))


def _held_only_for(codes: list[str]) -> Q:
    another = Finding.objects.filter(review=OuterRef("pk")).exclude(code__in=codes)
    return Q(*map(_held_for, codes)) & ~Q(Exists(another))


def _contests(whose: str) -> Q:
    naming = Finding.objects.filter(review=OuterRef("pk"), other__isnull=False)
    others = Q(Exists(naming.exclude(other__source=F("source"))))
    return others if whose == OTHERS else Q(Exists(naming)) & ~others
