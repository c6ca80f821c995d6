"""Significance events: the leaves of a tenant's ledger."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.db import models

from governance.models.base import ROW_BITS, Content, SealedRow, TenantRow, sealed_field
from governance.models.memory import Memory, Status
from governance.models.review import MODEL_CONTRADICTION, MODEL_PARAPHRASE, Choice, Review

LEAF_VERSION = 1

# The choices that prove a hit wrong. To pick either side of a contradiction is to agree that it is one.
_LETS_IN = (Choice.NEW, Choice.BOTH)
_OVERRULING = {
    MODEL_CONTRADICTION: (Choice.BOTH,),
    MODEL_PARAPHRASE: (Choice.OLD, Choice.NEITHER, Choice.EDIT),
}


class EventType(models.TextChoices):
    # What became of a write
    ADMITTED = "admitted"
    QUARANTINED = "quarantined"
    OUTRANKED = "outranked"
    REFUSED = "refused"
    IMPORTED = "imported"
    REPEATED = "repeated"
    EXTENDED = "extended"
    RESERVED = "reserved"
    ERASURE_OVERRIDDEN = "erasure_overridden"
    # A memory's life
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"
    DELETED = "deleted"
    RESTORED = "restored"
    EXPIRED = "expired"
    REVERTED = "reverted"
    ROLLED_BACK = "rolled_back"
    IMPORTANT = "important"
    UNIMPORTANT = "unimportant"
    PINNED = "pinned"
    UNPINNED = "unpinned"
    # Reviews
    REVIEW_OVERDUE = "review_overdue"
    REVIEW_CONTESTED = "review_contested"
    REVIEW_DECIDED = "review_decided"
    REVIEW_UNDONE = "review_undone"
    REVIEW_COMMENTED = "review_commented"
    REVIEW_ASSIGNED = "review_assigned"
    ASSIGNMENTS_ENDED = "assignments_ended"  # all of one user's
    QUEUE_FELL_BEHIND = "queue_fell_behind"
    QUEUE_CAUGHT_UP = "queue_caught_up"
    TRUST_CHANGED = "trust_changed"
    # Rules and spot checks
    RULE_ADDED = "rule_added"
    RULE_APPLIED = "rule_applied"
    RULE_WATCHED = "rule_watched"
    RULE_RETIRED = "rule_retired"
    RULE_STOPPED = "rule_stopped"
    SPOT_CHECK_DRAWN = "spot_check_drawn"
    SPOT_CHECK_ANSWERED = "spot_check_answered"
    REOPENED = "reopened"
    # Documents and erasure
    DOCUMENT_ADDED = "document_added"
    ERASED = "erased"
    REDACTED = "redacted"
    ERASURE_REQUESTED = "erasure_requested"
    ERASURE_APPROVED = "erasure_approved"
    ERASURE_DECLINED = "erasure_declined"
    ERASURE_APPLIED = "erasure_applied"
    ERASURE_CONTINUED = "erasure_continued"
    ERASURE_PROBED = "erasure_probed"
    ERASURE_FAILED = "erasure_failed"
    ERASURE_CERTIFIED = "erasure_certified"
    ERASURE_DUE_SOON = "erasure_due_soon"
    ERASURE_OVERDUE = "erasure_overdue"
    ERASURE_LIFTED = "erasure_lifted"
    HOLD_PLACED = "hold_placed"
    HOLD_RELEASED = "hold_released"
    RETENTION_APPLIED = "retention_applied"
    # Administration
    TENANT_CREATED = "tenant_created"
    POLICY_CHANGED = "policy_changed"
    SECOND_ADMIN_ASKED = "second_admin_asked"  # to agree that `second_admin` is switched off
    SOURCE_CREATED = "source_created"
    SOURCE_SUSPENDED = "source_suspended"
    SOURCE_RESUMED = "source_resumed"
    SOURCE_ROLLED_BACK = "source_rolled_back"
    TOKEN_CREATED = "token_created"  # noqa: S105
    TOKEN_BOUND = "token_bound"  # noqa: S105
    TOKEN_REVOKED = "token_revoked"  # noqa: S105
    ROLE_CHANGED = "role_changed"
    PASSWORD_SET = "password_set"  # noqa: S105
    PASSWORD_RESET = "password_reset"  # noqa: S105
    AUTHENTICATORS_CHANGED = "authenticators_changed"
    SIGNED_OUT = "signed_out"
    WEBHOOK_CHANGED = "webhook_changed"
    MASTER_SECRET_ROTATED = "master_secret_rotated"  # noqa: S105
    SIGNING_KEY_ROTATED = "signing_key_rotated"
    EXPORTED = "exported"
    EXPORT_LOADED = "export_loaded"
    CLOCK_SET_BACK = "clock_set_back"
    LOG_RESTARTED = "log_restarted"


@dataclass
class NoteContent(Content):
    text: str = sealed_field(default="")


class Note(SealedRow):
    """An event's reason. It stands apart because events never change, and a reason can be erased."""

    general = models.BooleanField(default=False)  # not about one memory, so not erased with one

    content_class = NoteContent
    content: NoteContent


class Event(TenantRow):
    """`leaf` is the record. The other columns repeat parts of it for look-ups, and `verify` compares."""

    seq = models.BigIntegerField()
    at = models.DateTimeField()
    type = models.CharField(max_length=32, choices=EventType)
    actor = models.CharField(max_length=80)
    source = models.CharField(max_length=64, default="")  # the source concerned
    memory = models.ForeignKey(Memory, models.PROTECT, null=True, related_name="events")
    review = models.ForeignKey(Review, models.PROTECT, null=True, related_name="+", db_index=False)
    note = models.ForeignKey(Note, models.PROTECT, null=True, related_name="+", db_index=False)
    old_status = models.CharField(max_length=16, default="")
    new_status = models.CharField(max_length=16, default="")
    leaf = models.BinaryField()
    mac = models.BinaryField()  # guards the leaf until a checkpoint does, and points at an edited one

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(seq__gte=1, id=models.F("tenant") * 2**ROW_BITS + models.F("seq")),
                name="event_id_is_its_seq",
            )
        ]
        indexes = [
            models.Index(fields=["tenant", "type", "id"], name="event_by_type"),
            models.Index(fields=["tenant", "actor", "id"], name="event_by_actor"),
        ]

    @cached_property
    def entry(self) -> dict[str, Any]:
        entry: dict[str, Any] = json.loads(bytes(self.leaf))
        return entry

    @property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = self.entry.get("data", {})
        return data

    @property
    def old(self) -> Any:
        return self.data.get("old", self.old_status or None)

    @property
    def new(self) -> Any:
        return self.data.get("new", self.new_status or None)

    @property
    def reason(self) -> str | None:
        return (self.note.content.text or None) if self.note else None

    def counts(self) -> dict[str, int]:
        """What this event adds to its source's ledger."""
        counts = {
            "writes": int(bool(self.new_status) and not self.old_status),
            "quarantines": int(self.type == EventType.QUARANTINED),
            "tombstones": int(self.new_status == Status.DELETED),
            "open_reviews": (self.new_status == Status.PENDING) - (self.old_status == Status.PENDING),
        }
        if self.type == EventType.TRUST_CHANGED:
            counts |= {"wins": self.data["wins"], "losses": self.data["losses"]}
        return counts

    def tallies(self) -> Iterator[tuple[datetime, str, int]]:
        """(hour, name, amount) for each `Tally` that this event changes."""
        hour = self.at.replace(minute=0, second=0, microsecond=0)
        yield hour, self.type, 1
        for code in self.data.get("codes", ()):
            yield hour, f"reason:{code}", 1
        if held := self.data.get("held"):  # a verdict is counted in the hour of the hit that it is about
            amount = -1 if self.type == EventType.REVIEW_UNDONE else 1
            for code in held["codes"]:
                verdict = "overruled" if self.data["choice"] in _OVERRULING.get(code, _LETS_IN) else "upheld"
                yield datetime.fromisoformat(held["hour"]), f"{verdict}:{code}", amount
        if self.old_status:
            yield Tally.TOTAL, f"status:{self.old_status}", -1
        if self.new_status:
            yield Tally.TOTAL, f"status:{self.new_status}", 1


class Tally(models.Model):
    """Events counted by the hour, so that no chart scans the ledger."""

    TOTAL = datetime(1970, 1, 1, tzinfo=UTC)  # the "hour" of the running count of memories by status

    pk = models.CompositePrimaryKey("tenant", "hour", "source", "name")
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+", db_index=False)
    hour = models.DateTimeField()
    source = models.CharField(max_length=64)
    name = models.CharField(max_length=48)
    count = models.BigIntegerField()
