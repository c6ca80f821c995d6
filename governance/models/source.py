"""Writers and their tokens."""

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

    class Meta:
        constraints = [one_of("role", Role, "token_role")]


class TokenUse(models.Model):
    """How much of a minute's rate limit has been handed to worker processes."""

    token = models.OneToOneField(Token, models.CASCADE, primary_key=True, related_name="use")
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+", db_index=False)
    minute = models.DateTimeField()
    granted = models.PositiveIntegerField()
