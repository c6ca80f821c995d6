"""Legal holds, which stop erasure and retention."""

from dataclasses import dataclass

from django.db import models

from governance.models.base import Content, SealedRow, one_of, sealed_field


class HoldKind(models.TextChoices):
    SUBJECT = "subject"
    SCOPE = "scope"
    MEMORY = "memory"


@dataclass
class LegalHoldContent(Content):
    """No erasure looks in here: while the hold stands the name must stay, and its release destroys it."""

    subject: str | None = sealed_field("opaque")
    aliases: list[str] = sealed_field("opaque", factory=list)
    scope_name: str | None = sealed_field("opaque")
    unscoped: bool = sealed_field("opaque", default=False)  # sealing keeps no empty `scope_name`


class LegalHold(SealedRow):
    kind = models.CharField(max_length=16, choices=HoldKind)
    # Keyed hashes, by which a person's page finds it after its release too.
    held_scope = models.BigIntegerField(null=True)  # none: wherever the name stands
    name_digest = models.BigIntegerField(null=True)
    memory_uid = models.CharField(max_length=16, default="")  # a restored database may lack the memory
    placed_by = models.CharField(max_length=80)
    placed_at = models.DateTimeField()
    note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    released_by = models.CharField(max_length=80, default="")
    released_at = models.DateTimeField(null=True)
    release_note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)

    content_class = LegalHoldContent
    content: LegalHoldContent

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "uid"], name="legal_hold_uid"),
            one_of("kind", HoldKind, "legal_hold_kind"),
        ]
        indexes = [models.Index(fields=["tenant", "released_at", "id"], name="legal_hold_standing")]
