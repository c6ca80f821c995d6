"""Turning a closure into a plan, and sealing what survives under new keys."""

from copy import copy
from itertools import islice

from governance.actions.change import Change, stands_apart
from governance.actions.erase import reasons
from governance.models import Content, Erasure, ErasureContent, ErasureKind, Memory, SealedRow, Subject
from governance.models.base import ROW_BITS
from governance.proofs import certificates
from governance.queries import erasure_previews, legal_holds, markers
from governance.queries.closure import Closure, mentions
from governance.rules import frozen, names
from governance.storage import keyring, records
from governance.storage.plans import Plan, Step

_SPELLINGS_READ = 200  # records


def plan(
    change: Change, erasure: Erasure, closure: Closure, salt: bytes, ahead: list[Step] | None = None
) -> Plan:
    """Also gives the erasure its reason, and the names that its probe will look for."""
    legal_holds.require_none(closure, actor=change.actor)
    target, person = closure.target, closure.person
    keyring.stock(2)
    earlier, counts = (
        erasure_previews.keys_of_requests(closure, erasure),
        erasure_previews.counts(closure, erasure),
    )
    known = person.names if person else [target.scope] if target.whole_scope and target.scope else []
    erasure.note = reasons.note_on(change, closure, target.reason)
    erasure.content = (
        ErasureContent(known[0], known[1:], person.scope_name)
        if person
        else ErasureContent(scope=target.scope)
    )
    records.seal(erasure)
    given = target.subject or (known[0] if known else str(target.memory or target.document or erasure.uid))
    return Plan(
        kind=target.kind,
        scope=closure.scope,
        requested_by=erasure.requested_by,
        requested_at=erasure.requested_at,
        decided_by=change.actor.name,
        decided_at=change.now,
        subject_commitment=certificates.subject_commitment(salt, given),
        name_commitments=sorted({certificates.name_commitment(salt, name) for name in _spellings(closure)}),
        first_approved_by=erasure.first_approved_by,
        first_approved_at=erasure.first_approved_at,
        counts=counts,
        steps=steps(closure) if ahead is None else ahead,
        scopes=scopes(closure),
        own_key=erasure.key_id,
        earlier_keys=earlier,
        markers=_markers(change, closure) + _row_markers(change, closure),
        documents=sorted(closure.documents),
        spared=_spared(closure),
        last_row=(change.tenant.id << ROW_BITS) + change.head.rows,
    )


def steps(closure: Closure) -> list[Step]:
    keyring.stock(len(closure.resealed))
    return [
        *(_step(row) for _, row in sorted(closure.erased.items())),
        *(_resealed(row, left) for row, left in closure.resealed.values()),
    ]


def scopes(closure: Closure) -> list[int]:
    """Those in which another change could come between the plan and its records."""
    rows = (row for row in closure.touched if not stands_apart(row))
    return sorted({closure.scope, *(row.scope for row in rows)})


def _spellings(closure: Closure) -> set[str]:
    """The person's names as they were given, and as the records write them."""
    if (person := closure.person) is None:
        return set()
    found = {*person.names, *filter(None, [closure.target.subject])}
    forms = {form for name in person.names for form in names.forms(name)}
    found |= {
        row.content.name for row in closure.erased_of(Subject) if person.matcher.names(row.content.name)
    }
    for row in islice(closure.erased.values(), _SPELLINGS_READ):
        for _, piece in row.content.texts():
            tokens = frozen.tokens(piece)
            for start, run in frozen.runs([each.word for each in tokens], set(map(len, forms))):
                if run in forms:
                    found.add(piece[tokens[start].start : tokens[start + len(run) - 1].end])
    return found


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
