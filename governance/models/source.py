"""Writers and their tokens."""

from datetime import datetime

from django.db import models

from governance.models.base import TenantRow, new_uid, one_of
from governance.models.tenant import Role


class Source(TenantRow):
    name = models.CharField(max_length=64)
    created_at = models.DateTimeField()
    suspended = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "name"], name="source_name")]


class Token(TenantRow):
    uid = models.CharField(max_length=16, unique=True, default=new_uid)
    source = models.ForeignKey(Source, models.PROTECT, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=16, choices=Role)
    groups = models.JSONField(default=list)
    created_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    clock_lost = models.FloatField(default=0)  # the tenant's, when `expires_at` was set
    # Both are user text, so they are notes: sealed, and found by erasure.
    scope_note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    label_note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)

    last_used_at: datetime | None = None  # set by `queries.sources`, which also unseals the notes

    class Meta:
        constraints = [one_of("role", Role, "token_role")]

    @property
    def scope(self) -> str | None:
        return (self.scope_note.content.text or None) if self.scope_note else None

    @property
    def label(self) -> str | None:
        return (self.label_note.content.text or None) if self.label_note else None

    @property
    def ends_at(self) -> datetime | None:
        return self.expires_at and self.tenant.moment_now(self.expires_at, self.clock_lost)

    def state_at(self, now: datetime) -> str:
        if self.ends_at and self.ends_at <= (self.revoked_at or now):
            return "expired"
        return "revoked" if self.revoked_at or (self.scope_note and not self.scope) else "live"


class TokenUse(models.Model):
    """How much of a minute's rate limit has been handed to worker processes. It is also the last use."""

    token = models.OneToOneField(Token, models.CASCADE, primary_key=True, related_name="use")
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+", db_index=False)
    minute = models.DateTimeField()
    granted = models.PositiveIntegerField()
