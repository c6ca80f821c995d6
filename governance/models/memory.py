"""Memories, and the subjects that they are about."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db import models

from governance.judges.base import Saying
from governance.models.base import Content, SealedRow, one_of, sealed_field
from governance.models.source import Source
from governance.rules import contradiction
from governance.rules.subjects import read_subjects


class Status(models.TextChoices):
    PENDING = "pending"
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    REJECTED = "rejected"
    ARCHIVED = "archived"
    DELETED = "deleted"
    EXPIRED = "expired"
    ERASED = "erased"


class Grounding(models.TextChoices):
    UNGROUNDED = "ungrounded"
    VERBATIM = "grounded_verbatim"
    RESOLVED = "grounded_resolved"
    MODEL = "grounded_model"
    UNVERIFIED = "unverified"  # it has evidence, which does not bear it out


class Provenance(models.TextChoices):
    OBSERVED = "observed"
    SEED = "seed"


class HasAudience(models.Model):
    # "tenant", "group:NAME", or "private:SOURCE"
    audience = models.CharField(max_length=80)

    class Meta:
        abstract = True

    @property
    def audience_name(self) -> str:
        """The audience as callers spell it."""
        return "private" if self.audience.startswith("private:") else self.audience


@dataclass
class MemoryContent(Content):
    text: str = sealed_field("searched", default="")
    key: str | None = sealed_field("searched")
    subjects: list[str] = sealed_field("searched", factory=list)
    tags: list[str] = sealed_field("searched", factory=list)
    category: str | None = sealed_field("searched")
    metadata: dict[str, Any] = sealed_field(factory=dict)
    scope: str | None = sealed_field()
    source_kind: str | None = sealed_field()
    evidence: str | None = sealed_field("redactable")
    speaker: str | None = sealed_field("redactable")
    date: str | None = sealed_field("opaque")
    import_id: str | None = sealed_field("opaque")  # a digest of the imported row

    @property
    def judged_subjects(self) -> tuple[str, ...]:
        """An import that files a row under its scope's owner says no more than an agent who names nobody."""
        if self.import_id and self.subjects == [self.scope]:
            return read_subjects(self.text, self.speaker)
        return tuple(self.subjects)


class Memory(SealedRow, HasAudience):
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=16, choices=Status)
    # False for text that was never let in. Other agents never see it, and it cannot be restored.
    admitted = models.BooleanField(default=False)
    by_person = models.BooleanField(default=False)
    provenance = models.CharField(max_length=16, choices=Provenance, default=Provenance.OBSERVED)
    grounding = models.CharField(max_length=24, choices=Grounding, default=Grounding.UNGROUNDED)
    document = models.ForeignKey("Document", models.PROTECT, null=True, related_name="+", db_index=False)
    receipt = models.JSONField(null=True)  # positions and hashes only
    support = models.JSONField(null=True)  # the model that vouched, its score, and a span of the evidence
    importance = models.FloatField()
    pinned = models.BooleanField(default=False)
    rank = models.BigIntegerField()  # see rules.decay.rank
    created_at = models.DateTimeField()  # an import keeps the original's
    stored_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True)
    supersedes = models.JSONField(default=list)  # ids; while held, what it asks to supersede
    superseded_by = models.CharField(max_length=16, default="")
    removed_by = models.CharField(max_length=80, default="")  # who archived or deleted it while active
    revision = models.PositiveIntegerField(default=0)  # tells an undo whether anything came between

    content_class = MemoryContent
    content: MemoryContent

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "uid"], name="memory_uid"),
            one_of("status", Status, "memory_status"),
            one_of("grounding", Grounding, "memory_grounding"),
            one_of("provenance", Provenance, "memory_provenance"),
            models.CheckConstraint(condition=models.Q(importance__range=(0, 1)), name="memory_importance"),
            models.CheckConstraint(
                condition=models.Q(status=Status.ERASED, sealed__isnull=True)
                | (~models.Q(status=Status.ERASED) & models.Q(sealed__isnull=False)),
                name="only_erased_memories_lack_text",
            ),
            models.CheckConstraint(
                condition=~models.Q(status=Status.ACTIVE) | models.Q(admitted=True), name="active_is_admitted"
            ),
        ]
        indexes = [
            models.Index(fields=["tenant", "status", "pinned", "rank", "id"], name="memory_by_score"),
            models.Index(
                fields=["scope", "tenant", "status", "pinned", "rank", "id"], name="memory_in_scope"
            ),
            models.Index(fields=["scope", "tenant", "created_at"], name="memory_by_day"),
            models.Index(fields=["source", "provenance", "stored_at"], name="memory_by_source"),
            models.Index(
                fields=["source", "scope"], name="memory_scopes_of_source", condition=models.Q(scope__gt=0)
            ),
            models.Index(
                fields=["tenant", "status", "expires_at"],
                name="memory_by_expiry",
                condition=models.Q(expires_at__isnull=False),
            ),
            models.Index(
                fields=["document"], name="memory_by_document", condition=models.Q(document__isnull=False)
            ),
        ]

    def status_at(self, now: datetime) -> str:
        """A TTL ends a memory at once, whenever the worker comes to record it."""
        lapsed = self.expires_at is not None and self.expires_at <= now
        return Status.EXPIRED if lapsed and self.status in (Status.ACTIVE, Status.PENDING) else self.status

    @property
    def source_kind(self) -> str:
        return self.content.source_kind or ("human" if self.by_person else "agent")

    @property
    def weight(self) -> float:
        """The importance that it is ranked by."""
        return self.importance / 2 if self.grounding == Grounding.UNVERIFIED else self.importance

    @cached_property
    def saying(self) -> Saying:
        return Saying(self.content.text, self.content.judged_subjects, self.content.speaker)

    @property
    def statement(self) -> contradiction.Statement:
        return self.saying.statement


@dataclass
class SubjectContent(Content):
    name: str = sealed_field("searched", default="")
    scope: str | None = sealed_field()


class Subject(SealedRow, HasAudience):
    content_class = SubjectContent
    content: SubjectContent

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "uid"], name="subject_uid")]


class Reservation(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+", db_index=False)
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    # A hash of the token with the key, audience and scope: without the token it says nothing of them.
    slot = models.CharField(max_length=64)
    holders = models.JSONField()
    seq = models.BigIntegerField()  # the key's version: the ledger's size, which never repeats
    expires_at = models.DateTimeField(db_index=True)
    spent = models.BooleanField(default=False)
