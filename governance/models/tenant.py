"""Tenants, and the people who hold a role in them."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import models

from governance.models.base import new_uid, one_of

DEFAULT_TENANT = "default"


class Role(models.TextChoices):
    AGENT = "agent"
    REVIEWER = "reviewer"
    AUDITOR = "auditor"
    ADMIN = "admin"


class Installation(models.Model):
    """One row, which ties this database to its keyring and master secret."""

    uid = models.CharField(max_length=16)
    secret_check = models.CharField(max_length=64)  # behind the keyring's until a rotation is finished
    index_version = models.CharField(max_length=200)
    witnesses = models.JSONField(default=dict)  # the time of each one's last look, by that of its first


class Tenant(models.Model):
    name = models.CharField(max_length=64, unique=True)
    uid = models.CharField(max_length=16, unique=True, default=new_uid)
    created_at = models.DateTimeField()
    sealed_policy = models.BinaryField()
    # Hashes scopes and erased names. Unlike the index's key it is random, so that an export can take it.
    sealed_marker_key = models.BinaryField()
    clock_lost = models.FloatField(default=0)  # seconds by which the clock has been set back, in all

    def moment_now(self, moment: datetime, clock_lost_then: float) -> datetime:
        """A moment that was noted earlier, by the clock as it runs now."""
        return moment - timedelta(seconds=max(self.clock_lost - clock_lost_then, 0))


class Membership(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "tenant"], name="one_role_per_tenant"),
            one_of("role", Role, "membership_role"),
            models.CheckConstraint(condition=~models.Q(role=Role.AGENT), name="people_are_not_agents"),
        ]
