"""`--deep`: erasures checked on the opened text of every record, with no help from the index."""

from collections.abc import Sequence

from governance.models import UNSCOPED, Erasure, Marker, SealedRow
from governance.queries import markers
from governance.queries.verify.audit import Audit
from governance.rules import names
from governance.storage import index, sql, terms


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
    runs = {
        row: {run for _, piece in row.content.texts() for run in names.possible_forms(piece, lengths)}
        | (set() if row.scope == UNSCOPED else {markers.WHOLE_SCOPE})
        for row in rows
    }
    forms = markers.digests(audit.tenant, set().union(*runs.values()))
    condition, parameters = sql.among("digest", forms)
    for marker in sql.select(Marker, f"{condition} AND tenant_id = %s", [*parameters, audit.tenant.id]):
        older = (row for row in rows if row.scope == marker.scope and row.id < marker.id)
        for row in older:
            if forms[marker.digest] in runs[row] and not _spared(audit, row, marker):
                audit.fail(row.label, f"it still holds what erasure {marker.erasure.uid} erased")


def _spared(audit: Audit, row: SealedRow, marker: Marker) -> bool:
    """The name stands only within somebody else's. An imported erasure has no plan that says so."""
    if (plan := marker.erasure.plan) is not None:
        return row.id in plan["spared"]
    return not markers.erased_in([row], audit.tenant, audit.head.marker_lengths)
