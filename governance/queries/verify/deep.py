"""`--deep`: erasures checked on the opened text of every record, with no help from the index."""

from collections.abc import Sequence

from governance.models import Erasure, Marker, SealedRow
from governance.queries import markers
from governance.queries.verify.audit import Audit
from governance.rules import names
from governance.storage import index, terms


def check(audit: Audit, rows: Sequence[SealedRow]) -> None:
    _check_erased_names(audit, [row for row in rows if not (row.is_erased or isinstance(row, Erasure))])
    posted = index.terms_of([row.id for row in rows])
    for row in rows:
        if set(posted.get(row.id, ())) != (set() if row.is_erased else terms.of(row)):
            audit.fail(
                row.label, "the index has it wrong, so an erasure could miss it. Run `memdocket reindex`"
            )


def _check_erased_names(audit: Audit, rows: list[SealedRow]) -> None:
    """A row made after the marker is there by an override, which the ledger records."""
    if not (lengths := audit.head.marker_lengths):
        return
    for at, _, marker in markers.matches(rows, audit.tenant, lengths, names.possible_forms):
        if rows[at].id < marker.id and not _spared(audit, rows[at], marker):
            audit.fail(rows[at].label, f"it still holds what erasure {marker.erasure.uid} erased")


def _spared(audit: Audit, row: SealedRow, marker: Marker) -> bool:
    """The name stands only within somebody else's. An imported erasure has no plan that says so."""
    if audit.head.erasing and audit.head.erasing["erasure"] == marker.erasure.uid:
        return True  # its turn has not come yet
    if (plan := marker.erasure.plan) is not None:
        return row.id in plan["spared"]
    return not markers.erased_in([row], audit.tenant, audit.head.marker_lengths)
