"""Erasures from request to certificate, and the markers that they leave."""

from dataclasses import dataclass

from django.db import models

from governance.models.base import Content, SealedRow, TenantRow, one_of, sealed_field


class ErasureStatus(models.TextChoices):
    REQUESTED = "requested"
    DECLINED = "declined"
    FULFILLED = "fulfilled"  # by another erasure of the same subject
    APPLIED = "applied"  # the ciphertext is gone; the keys are next
    PROBED = "probed"
    FAILED = "failed"
    CERTIFIED = "certified"


class ErasureKind(models.TextChoices):
    SUBJECT = "subject"
    SCOPE = "scope"
    MEMORY = "memory"
    DOCUMENT = "document"
    RETENTION = "retention"  # memories that were inactive for `retention_days`
    REQUEST = "request"  # what another erasure or request has kept: its reasons and, if declined, its name


@dataclass
class ErasureContent(Content):
    subject: str | None = sealed_field()
    aliases: list[str] = sealed_field(factory=list)
    scope: str | None = sealed_field()
    reason: str = sealed_field("redactable", default="")
    target: dict[str, object] = sealed_field("opaque", factory=dict)  # ids and flags


class Erasure(SealedRow):
    """Its own copy of the name lasts until the probe has used it."""

    kind = models.CharField(max_length=16, choices=ErasureKind)
    status = models.CharField(max_length=16, choices=ErasureStatus)
    requested_by = models.CharField(max_length=80)
    requested_at = models.DateTimeField()
    decided_by = models.CharField(max_length=80, default="")
    decided_at = models.DateTimeField(null=True)
    note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    # Of two admins. While the request waits for the second, `decided_by` is the first too.
    first_approved_by = models.CharField(max_length=80, default="")
    first_approved_at = models.DateTimeField(null=True)
    first_note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    previewed = models.CharField(max_length=32, default="")  # the fingerprint of what its approver saw
    plan = models.JSONField(null=True)  # ids, hashes and ciphertext only
    checks = models.JSONField(default=list)
    certificate = models.TextField(default="")

    content_class = ErasureContent
    content: ErasureContent

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "uid"], name="erasure_uid"),
            one_of("kind", ErasureKind, "erasure_kind"),
            one_of("status", ErasureStatus, "erasure_status"),
            models.CheckConstraint(
                condition=models.Q(status=ErasureStatus.CERTIFIED, sealed__isnull=True)
                & ~models.Q(certificate="")
                | ~models.Q(status=ErasureStatus.CERTIFIED) & models.Q(certificate=""),
                name="certified_erasures_keep_no_name",
            ),
        ]
        indexes = [models.Index(fields=["status", "tenant", "id"], name="erasure_by_status")]


class Marker(TenantRow):
    """A keyed hash of an erased name, which turns away later writes in its scope."""

    erasure = models.ForeignKey(Erasure, models.PROTECT, related_name="markers")
    digest = models.BigIntegerField(db_index=True)
    scope = models.BigIntegerField()
    length = models.PositiveSmallIntegerField()
