"""Loading another tenant's export into an empty one: whole or not at all, and without adjudication.

The ledger only grows, so the export's events follow one `export_loaded` event. Each keeps its time,
actor and commitments; only `tenant` and `seq` change. Records get new keys, whose committing half
comes with the export, so that those commitments still hold.
"""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from django.db.models import Model

from governance.actions import checkpoint
from governance.actions.change import Change, changing
from governance.actions.reviews import assign
from governance.errors import Conflict, Invalid
from governance.inputs import checked_name
from governance.models import (
    KEYRING,
    Document,
    Erasure,
    Event,
    EventType,
    LegalHold,
    Marker,
    Memory,
    Note,
    Review,
    Rule,
    SealedRow,
    Source,
    TenantRow,
    Token,
    TrustEntry,
    TrustLedger,
    Webhook,
)
from governance.models.base import ROW_BITS
from governance.proofs.sealing import CIPHER_KEY_SIZE
from governance.queries import commitments, erasures, export_rows
from governance.queries.actors import ADMINS, Actor
from governance.queries.erasure_previews import EARLIER_KEYS
from governance.queries.export_rows import ExportRow
from governance.rules import decay
from governance.rules.policy import Policy
from governance.storage import keyring, records, tenants, transactions

_REFERRED_TO = (Document, Memory, Note, Review, Rule, Erasure)
_MOST_ROWS = 2 ** (ROW_BITS - 2)  # leaves room within the tenant's own range of ids


@dataclass(frozen=True)
class Manifest:
    uid: str
    tenant: str
    events: int
    settings: export_rows.Settings


def is_loaded(export_uid: str, *, actor: Actor) -> bool:
    loads = Event.objects.filter(tenant=actor.tenant, type=EventType.EXPORT_LOADED)
    return any(event.data.get("export") == export_uid for event in loads)


@contextmanager
def loading(manifest: Manifest, *, actor: Actor, rehearse: bool = False) -> Iterator["Load"]:
    actor.require(ADMINS, "load an export")
    issued: list[range] = []
    try:
        # The scratch database spills to a temporary file, and holds only ids.
        with closing(sqlite3.connect("")) as scratch, changing(actor=actor.refreshed()) as change:
            load = Load(change, manifest, scratch, None if rehearse else issued)
            yield load
            load.finish()
            if rehearse:
                change.abandon()
    except Exception:
        # Left behind, these keys could confirm a guess at text that is loaded again and then erased.
        for block in issued:
            with keyring.reachable(), transactions.writing(KEYRING):
                keyring.destroy(block)
        raise
    if not rehearse:
        actor.tenant.refresh_from_db()
        checkpoint.sign_checkpoint(actor=actor)


class Load:
    def __init__(
        self, change: Change, manifest: Manifest, scratch: sqlite3.Connection, issued: list[range] | None
    ) -> None:
        self._change, self._scratch, self._issued, tenant = change, scratch, issued, change.tenant
        # A bound token's scope is filed under the marker key, which the export replaces.
        bound = Token.objects.filter(tenant=tenant, scope_note__isnull=False)
        if bound.exists() or any(
            model.objects.filter(tenant=tenant).exists()
            for model in (Memory, Document, Erasure, TrustEntry, LegalHold)
        ):
            raise Conflict(
                f"An export loads only into an empty tenant, and {tenant.name!r} is in use. "
                "Make one with `memdocket tenant create`.",
                code="tenant_not_empty",
            )
        scratch.execute("CREATE TABLE ids (name PRIMARY KEY, id) WITHOUT ROWID")
        self._sources = {source.name: source for source in Source.objects.filter(tenant=tenant)}
        self._rows_before = change.head.rows
        self._half_life = self._adopt(manifest.settings).settings.half_life_days
        self._offset = change.record(
            EventType.EXPORT_LOADED,
            commitment=commitments.to_policy(tenant),
            export=manifest.uid,
            from_tenant=manifest.tenant,
            events=manifest.events,
            origin=manifest.settings.origin,
            checkpoint=manifest.settings.checkpoint,
            public_keys=manifest.settings.public_keys,
        ).seq

    def _adopt(self, settings: export_rows.Settings) -> Policy:
        tenant = self._change.tenant
        tenant.refresh_from_db()
        ours, theirs = tenants.policy(tenant), settings.policy
        kept = {"second_admin": True} if ours.settings.second_admin else {}  # no file switches it off
        policy = Policy(
            tenant=ours.tenant | theirs.tenant | kept,
            sources=ours.sources | theirs.sources,
            prefixes=ours.prefixes | theirs.prefixes,
        )
        tenants.set_policy(tenant, policy)
        tenants.set_marker_key(tenant, settings.marker_key)
        self._change.save(tenant)
        return policy

    def prepare(self, rows_to_export: Sequence[ExportRow]) -> None:
        """Seal the text of the rows that are about to be added, with one commit in the keyring."""
        sealed = [export_row for export_row in rows_to_export if isinstance(export_row.row, SealedRow)]
        keys = [each.commitment_key and os.urandom(CIPHER_KEY_SIZE) + each.commitment_key for each in sealed]
        key_ids = range(len(keys))
        if keys and self._issued is not None:
            self._issued.append(key_ids := keyring.issue(keys))
        for export_row, key_id, key in zip(sealed, key_ids, keys, strict=True):
            row = export_row.row
            row.tenant_id, row.key_id = self._change.tenant.id, key_id
            if key and isinstance(row, Erasure):  # ids in another keyring, which here are other records' keys
                row.content.target.pop(EARLIER_KEYS, None)
            if key:
                records.seal(row, (key_id, key))

    def add(self, export_row: ExportRow) -> None:
        row = export_row.row
        if isinstance(row, Event):
            return self._add_event(row.entry)
        if isinstance(row, Source):
            return self._add_source(row, export_row.order)
        for name, model in export_rows.reference_fields(type(row)).items():
            setattr(row, f"{name}_id", self._id_of(model, export_row.references[name]))
        if isinstance(row, Memory):
            row.rank = decay.rank(row.weight, row.created_at, self._half_life, row.pinned)
        elif isinstance(row, Document):
            row.added_seq += self._offset
        elif isinstance(row, Marker):
            self._change.head.marker_lengths = sorted({*self._change.head.marker_lengths, row.length})
        elif isinstance(row, Erasure) and row.status in erasures.UNFINISHED:
            raise Invalid("An erasure that is under way cannot be loaded.")
        self._place(row, export_row.order)
        if isinstance(row, _REFERRED_TO):
            self._scratch.execute(
                "INSERT OR REPLACE INTO ids VALUES (?, ?)", [_name(type(row), row.uid), row.id]
            )
        return None

    def _place(self, row: TenantRow, order: int) -> None:
        """Rows come table by table, and take ids in the order in which they were made."""
        if not (isinstance(order, int) and 0 < order < _MOST_ROWS):
            raise Invalid("order: is missing or out of range")
        head = self._change.head
        highest, head.rows = head.rows, self._rows_before + order - 1
        self._change.add(row)
        head.rows = max(highest, head.rows)

    def _add_source(self, given: Source, order: int) -> None:
        """One of the same name may have been made here already, for its token."""
        change, standing = self._change, given.ledger.standing
        if source := self._sources.get(checked_name("source", given.name)):
            source.suspended = given.suspended
            change.save(source)
        else:
            source = Source(name=given.name, created_at=given.created_at, suspended=given.suspended)
            self._place(source, order)
            self._sources[given.name] = source
        TrustLedger.objects.update_or_create(
            source_id=source.id,
            tenant=change.tenant,
            defaults={
                "weighed_wins": standing.wins,
                "weighed_losses": standing.losses,
                "decided_at": standing.decided_at,
            },
        )

    def _add_event(self, entry: dict[str, Any]) -> None:
        change = self._change
        if entry["seq"] + self._offset != change.head.size + 1:
            raise Invalid("The events are not numbered from 1 without a gap.")
        change.append(
            entry | {"tenant": change.tenant.name, "seq": change.head.size + 1},
            source_id=self._id_of(Source, entry.get("source")),
            memory_id=self._id_of(Memory, entry.get("memory")),
            review_id=self._id_of(Review, entry.get("review")),
            note_id=self._id_of(Note, entry.get("reason", {}).get("id")),
        )

    def _id_of(self, model: type[Model], reference: str | None) -> int | None:
        if reference is None:
            return None
        if model is Source and reference in self._sources:
            return self._sources[reference].id
        for (found,) in self._scratch.execute("SELECT id FROM ids WHERE name = ?", [_name(model, reference)]):
            return int(found)
        raise Invalid(f"It refers to a {model._meta.model_name} that no earlier line holds.")

    def flush(self) -> None:
        self._change.flush()

    def finish(self) -> None:
        """Webhooks go on from the end: what the history tells of was announced where it happened."""
        self.flush()
        assign.end_lapsed(self._change)  # users do not come with an export
        self.flush()
        caught_up = Webhook.objects.filter(tenant=self._change.tenant)
        caught_up.update(queued_seq=self._change.head.size)


def _name(model: type[Model], uid: str) -> str:
    return f"{model._meta.model_name}/{uid}"
