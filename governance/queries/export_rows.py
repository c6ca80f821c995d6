"""All that a tenant holds, or holds on one subject, opened for an export a chunk at a time."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import F, Model, QuerySet

from governance.errors import Conflict
from governance.models import (
    AutomaticVerdict,
    Checkpoint,
    Document,
    Erasure,
    Event,
    Finding,
    LedgerHead,
    LegalHold,
    Lift,
    Marker,
    Memory,
    Note,
    Review,
    Rule,
    SealedRow,
    Sentence,
    Source,
    Subject,
    Tenant,
    TenantRow,
    TrustEntry,
)
from governance.models.base import row_range
from governance.proofs.sealing import CIPHER_KEY_SIZE
from governance.queries import closure, erasure_previews, erasures, ledger, paging, unseal
from governance.queries.actors import OVERSEERS, Actor
from governance.queries.closure import offers
from governance.queries.paging import where
from governance.rules.policy import Policy
from governance.rules.why import Why
from governance.storage import keyring, tenants, transactions

# Each comes after all that it refers to.
MODELS: tuple[type[TenantRow], ...] = (
    *(Source, Document, Sentence, Subject, Memory, Note, Review),
    *(Finding, TrustEntry, Erasure, Marker, Lift, LegalHold, Rule, AutomaticVerdict, Event),
)
Selection = dict[type[Model], dict[int, Why | None]]  # by id, why a row only may be the subject's
_CHUNK = 500


@dataclass
class ExportRow:
    """A row on its way between installations, where row ids and keys mean nothing."""

    row: Any
    references: dict[str, str | None]  # by foreign key: a source's name, or another row's uid
    order: int  # its place among the tenant's rows: a marker concerns what came before it
    commitment_key: bytes | None = None  # ties the row's text to the ledger, and decrypts nothing
    possible: Why | None = None  # in a subject's export, of a row that may be a bystander's


@dataclass(frozen=True)
class Settings:
    """What of a tenant lies outside its rows."""

    policy: Policy
    marker_key: bytes
    origin: str
    checkpoint: str | None
    public_keys: list[str]


def reference_fields(model: type[Model]) -> dict[str, type[Model]]:
    """An event's are in its leaf."""
    keys: list[Any] = [each for each in model._meta.fields if each.is_relation and each.name != "tenant"]
    return {} if model is Event else {each.name: each.related_model for each in keys}


@contextmanager
def at_one_moment(*, actor: Actor) -> Iterator[None]:
    actor.require(OVERSEERS, "export")
    with transactions.snapshot():
        require_settled(actor.tenant)
        yield


def require_settled(tenant: Tenant) -> None:
    unfinished = Erasure.objects.filter(tenant=tenant, status__in=erasures.UNFINISHED)
    if uid := unfinished.values_list("uid", flat=True).first():
        raise Conflict(
            f"Erasure {uid} has not reached its certificate. Finish it, then export.",
            code="erasure_unfinished",
        )


def settings(*, actor: Actor) -> Settings:
    actor.require(OVERSEERS, "export")
    tenant = actor.refreshed().tenant
    return Settings(
        tenants.policy(tenant),
        tenants.marker_key(tenant),
        LedgerHead.objects.get(tenant=tenant).origin,
        Checkpoint.objects.filter(tenant=tenant).values_list("note", flat=True).first(),
        [key["public_key"] for key in ledger.public_keys()],
    )


def on_subject(target: closure.Target, *, actor: Actor) -> Selection:
    """What erasing the target would destroy or redact, with its history, and what it would offer."""
    try:
        found = erasure_previews.preview(target, actor=actor)
    except Conflict as ambiguity:
        message = "The name fits several subjects or scopes. Give the whole name, or a scope."
        raise Conflict(message, code=ambiguity.code, **ambiguity.details) from None
    chosen: Selection = defaultdict(dict)
    for row in [*found.touched, *found.documents.values()]:
        chosen[type(row)][row.id] = None
    theirs = [memory.id for memory in found.erased_of(Memory)]
    for review in where(Review.objects.only("id"), "memory", theirs):
        chosen[Review][review.id] = None
    for event in where(Event.objects.only("note"), "memory", theirs):
        chosen[Event][event.id] = None
        chosen[Note] |= dict.fromkeys(filter(None, [event.note_id]))
    for row, why in _offered(found, actor):
        chosen[type(row)].setdefault(row.id, why)
    return chosen


def _offered(found: closure.Closure, actor: Actor) -> Iterator[tuple[SealedRow, Why]]:
    """Of a document, only the sentences that a tick would take."""
    whys = {each.id: Why(each.why) for each in found.possible}
    yield from ((found.offered[uid], why) for uid, why in whys.items())
    if ticks := [each.id for each in found.possible if each.kind == "document"]:
        ticked = closure.preview(found.target.model_copy(update={"include": ticks}), actor=actor)
        sentences = ticked.erased_of(Sentence)
        offers.attach_documents(sentences)
        yield from ((each, whys[each.document.uid]) for each in sentences if each.document.uid in whys)


def count(chosen: Selection | None, *, actor: Actor) -> int:
    if chosen is not None:
        return sum(map(len, chosen.values()))
    return sum(_all(model, actor).count() for model in MODELS)


def rows_to_export(chosen: Selection | None, *, actor: Actor) -> Iterator[list[ExportRow]]:
    """The chosen rows, or all."""
    actor.require(OVERSEERS, "export")
    for model in MODELS:
        links = {
            f"{name}_reference": F(f"{name}__name" if related is Source else f"{name}__uid")
            for name, related in reference_fields(model).items()
        }
        rows = _all(model, actor).annotate(**links)
        rows = rows.select_related("ledger") if model is Source else rows
        if chosen is None:
            yield from map(_packed, paging.chunks(rows, _CHUNK))
        else:
            ids = sorted(chosen[model])
            for start in range(0, len(ids), _CHUNK):
                packed = _packed(list(rows.filter(id__in=ids[start : start + _CHUNK]).order_by("id")))
                yield [replace(each, possible=chosen[model][each.row.id]) for each in packed]


def _all(model: type[TenantRow], actor: Actor) -> QuerySet[Any]:
    """A tenant's ids are one range, which the primary key walks in order."""
    return model._default_manager.filter(id__range=row_range(actor.tenant.id))


def _packed(rows: list[Any]) -> list[ExportRow]:
    sealed = [row for row in rows if isinstance(row, SealedRow)]
    key_ids = {row.id: row.key_id for row in sealed if not row.is_erased}
    unseal.rows(sealed)
    keys = keyring.fetch(key_ids.values())
    key_ids = {row_id: key_id for row_id, key_id in key_ids.items() if key_id in keys}  # not the lost
    if None in keys.values():  # the keyring is no part of the snapshot
        raise Conflict("An erasure overtook the export. Export again.", code="overtaken_by_erasure")
    return [
        ExportRow(
            row,
            {name: getattr(row, f"{name}_reference") for name in reference_fields(type(row))},
            row.id - row_range(row.tenant_id)[0],
            (keys[key_ids[row.id]] or b"")[CIPHER_KEY_SIZE:] if row.id in key_ids else None,
        )
        for row in rows
    ]
