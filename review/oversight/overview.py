"""The first page: what waits, what was decided, and whether the ledger is signed."""

from django.http import HttpRequest, HttpResponse

from governance import clock
from governance.models import EventType, Status
from governance.proofs import statements
from governance.queries import deadlines, erasures, ledger, overview, queue, tripwires
from governance.queries.actors import OVERSEERS, Actor
from review import charts
from review.access import console
from review.oversight.common import PERIODS, link, page, period_of
from review.oversight.tripwires import series_of_hits

# The label and colour of each outcome, and the nearest list for those who may not read the audit log.
_OUTCOMES: dict[str, tuple[str, int, str | None]] = {
    EventType.ADMITTED: ("Admitted", charts.GREEN, Status.ACTIVE),
    EventType.QUARANTINED: ("Held", charts.AMBER, Status.PENDING),
    EventType.OUTRANKED: ("Outranked", charts.GREY, Status.SUPERSEDED),
    EventType.REFUSED: ("Refused", charts.RED, None),
}


@console()
def show(request: HttpRequest, actor: Actor) -> HttpResponse:
    days, period = period_of(request)
    figures = overview.of(period, actor=actor)

    def listing(kind: str, status: str | None) -> str:
        if actor.role in OVERSEERS:
            return link("audit", type=kind, since=period.since)
        return link("memories", status=status) if status else ""

    outcomes = [
        charts.Series(label, colour, figures.outcomes[kind], listing(kind, status))
        for kind, (label, colour, status) in _OUTCOMES.items()
    ]
    hits = series_of_hits(tripwires.over_time(period, actor=actor), days=days)
    waited = clock.now() - figures.oldest_open.opened_at if figures.oldest_open else None
    head, checkpoint = ledger.head(actor=actor), ledger.latest_checkpoint(actor=actor)
    return page(
        request,
        "overview",
        days=days,
        periods=PERIODS,
        figures=figures,
        waited=waited,
        erasures_overdue=deadlines.overdue(actor=actor) if actor.role in OVERSEERS else 0,
        erasures_waiting=erasures.waiting(actor=actor) if actor.role in OVERSEERS else 0,
        overdue=waited and waited >= queue.deadline(actor),
        decisions_url=listing(EventType.REVIEW_DECIDED, None) or link("queue", status="decided"),
        outcomes=outcomes,
        outcomes_chart=charts.bars("Writes", period.starts, outcomes, hourly=period.hourly),
        writes=sum(each.total for each in outcomes),
        hits=hits,
        hits_chart=charts.bars("Tripwire hits", period.starts, hits, hourly=period.hourly),
        hit_count=sum(each.total for each in hits),
        statuses=[(status, count) for status in Status.values if (count := figures.statuses.get(status))],
        memory_count=sum(figures.statuses.values()),
        timed=overview.DECISIONS_TIMED,
        head=head,
        witnesses=ledger.witnesses(),
        alias=statements.alias(actor.tenant.uid),
        checkpoint=checkpoint,
        unsigned=max(head.size - (checkpoint.size if checkpoint else 0), 0),
    )
