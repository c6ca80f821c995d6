"""Turning a closure into a plan, and sealing what survives under new keys."""

from copy import copy
from typing import cast

from governance import inputs, limits
from governance.actions.change import Change
from governance.models import Content, Erasure, ErasureContent, ErasureKind, Memory, SealedRow
from governance.models.base import ROW_BITS
from governance.proofs import certificates
from governance.queries import markers
from governance.queries.closure import Closure, mentions
from governance.rules import names
from governance.storage import keyring, records
from governance.storage.plans import Plan, Step

EARLIER_KEYS = "earlier_keys"


def earlier_keys(erasure: Erasure) -> list[int]:
    return cast(list[int], erasure.content.target.get(EARLIER_KEYS, []))


def plan(change: Change, erasure: Erasure, closure: Closure, salt: bytes) -> Plan:
    """Also gives the erasure its reason, and the names that its probe will look for."""
    target, person = closure.target, closure.person
    keyring.stock(len(closure.resealed) + 2)
    requests = [row for row in closure.touched if isinstance(row, Erasure)]
    earlier = [key for each in requests for key in earlier_keys(each)]
    if erasure.key_id is not None:
        earlier += [*earlier_keys(erasure), erasure.key_id]
    known = person.names if person else [target.scope] if target.whole_scope and target.scope else []
    reason = names.Matcher(known).without_names(target.reason)  # cutting out a short name makes it longer
    erasure.note = change.note(inputs.fitted(reason, limits.REASON))
    erasure.content = (
        ErasureContent(known[0], known[1:], person.scope_name)
        if person
        else ErasureContent(scope=target.scope)
    )
    records.seal(erasure)
    given = target.subject or (known[0] if known else str(target.memory or target.document))
    return Plan(
        kind=target.kind,
        scope=closure.scope,
        requested_by=erasure.requested_by,
        requested_at=erasure.requested_at,
        decided_by=change.actor.name,
        decided_at=change.now,
        subject_commitment=certificates.subject_commitment(salt, given),
        counts=closure.counts | {"keys_destroyed": closure.counts["keys_destroyed"] + len(earlier)},
        steps=[
            *(_step(row) for _, row in sorted(closure.erased.items())),
            *(_resealed(row, left) for row, left in closure.resealed.values()),
        ],
        own_key=erasure.key_id,
        earlier_keys=earlier,
        markers=_markers(change, closure) + _row_markers(change, closure),
        documents=sorted(closure.documents),
        spared=_spared(closure),
        last_row=(change.tenant.id << ROW_BITS) + change.head.rows,
    )


def _step(row: SealedRow) -> Step:
    return Step(model=str(row._meta.model_name), id=row.id, uid=row.uid, key=row.key_id)


def _resealed(row: SealedRow, left: Content) -> Step:
    step, new = _step(row), copy(row)
    new.content = left
    records.seal(new)
    assert new.sealed is not None
    step.new_key, step.commitment = new.key_id, new.commitment
    step.sealed = certificates.encode(bytes(new.sealed))
    return step


def _markers(change: Change, closure: Closure) -> list[tuple[int, int]]:
    forms = closure.person.matcher.forms if closure.person else set()
    if closure.target.kind == ErasureKind.SCOPE:
        forms = {markers.WHOLE_SCOPE}
    return sorted((digest, len(form)) for digest, form in markers.digests(change.tenant, forms).items())


def _row_markers(change: Change, closure: Closure) -> list[tuple[int, int]]:
    """For imported rows that no erased name or scope would turn away, were their file imported again."""
    if closure.target.kind == ErasureKind.SCOPE:
        return []
    person = closure.person
    unnamed = [
        row
        for row in closure.erased_of(Memory)
        if not (person and row.scope == closure.scope and mentions.names_in(row, person.matcher))
    ]
    digests = set(markers.row_digests(change.tenant, unnamed).values())
    return [(digest, markers.ROW_LENGTH) for digest in sorted(digests)]


def _spared(closure: Closure) -> list[int]:
    """Only where the name is part of another's: whatever else still holds it must fail the probe."""
    if (person := closure.person) is None:
        return []
    bare, spared = names.Matcher(person.names), []
    for row in person.mentions:
        left = copy(row)
        left.content = closure.resealed[row.id][1] if row.id in closure.resealed else row.content
        survives = row.scope == closure.scope and row.id not in closure.erased
        if survives and mentions.names_in(left, bare) and not mentions.names_in(left, person.matcher):
            spared.append(row.id)
    return spared
