"""The last pass: the kept counts and trust, against what the events add up to."""

from collections import Counter
from math import isclose

from django.db.models import Sum

from governance.models import Marker, Source, Status, Tally, TrustEntry, TrustLedger
from governance.queries import paging
from governance.queries.verify.audit import Audit
from governance.rules.trust import Standing
from governance.storage import spans


def check(audit: Audit) -> None:
    ledgers = {
        each.source.name: each
        for each in TrustLedger.objects.filter(tenant=audit.tenant).select_related("source")
    }
    for name in sorted(
        {*audit.counts, *Source.objects.filter(tenant=audit.tenant).values_list("name", flat=True)}
    ):
        if name not in ledgers:
            audit.fail(f"source {name}", "it or its counts are missing")
        for count in TrustLedger.COUNTS:
            if (stored := getattr(ledgers[name], count)) != (replayed := audit.counts[name][count]):
                audit.fail(f"source {name}", f"its {count} are {stored}, but the ledger says {replayed}")
        _check_trust(audit, ledgers[name])
    _check_totals(audit)
    _check_markers(audit)
    _check_spans(audit)


def _check_trust(audit: Audit, kept: TrustLedger) -> None:
    standing, total = Standing(), Counter[str]()
    for chunk in paging.chunks(TrustEntry.objects.filter(source=kept.source)):
        for entry in chunk:
            standing = standing.after(entry.wins, entry.losses, entry.decided_at or kept.source.created_at)
            total.update(wins=entry.wins, losses=entry.losses)
    if not (
        (total["wins"], total["losses"], standing.decided_at) == (kept.wins, kept.losses, kept.decided_at)
        and isclose(standing.wins, kept.weighed_wins, abs_tol=1e-6)
        and isclose(standing.losses, kept.weighed_losses, abs_tol=1e-6)
    ):
        audit.fail(f"source {kept.source.name}", "its trust does not follow from the decisions on its writes")


def _check_totals(audit: Audit) -> None:
    tallies = Tally.objects.filter(tenant=audit.tenant, hour=Tally.TOTAL)
    totals = dict(tallies.values_list("name").annotate(Sum("count")))
    for status in Status.values:
        if (stored := totals.get(f"status:{status}", 0)) != audit.statuses[status]:
            cause = f"it is {stored}, but the ledger says {audit.statuses[status]}"
            audit.fail(f"the count of {status} memories", cause)


def _check_markers(audit: Audit) -> None:
    """Without them an erased person could be written about again."""
    markers = Marker.objects.filter(tenant=audit.tenant)
    if (count := markers.count()) < audit.markers:
        audit.fail("erasure markers", f"there are {count}, but the ledger says {audit.markers}")
    if markers.exclude(length__in=audit.head.marker_lengths).exists():
        audit.fail(
            "erasure markers", "the log's head no longer lists them all, so writes would not be checked"
        )


def _check_spans(audit: Audit) -> None:
    for block in spans.wrong_blocks(audit.tenant.id):
        cause = "the audit log's filters could miss some of them. Run `memdocket reindex`"
        audit.fail(f"events from {block * spans.BLOCK + 1}", cause)
