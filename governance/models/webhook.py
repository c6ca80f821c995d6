"""Where a tenant's notifications go, and how far along the ledger they have got."""

from django.db import models

from governance.models.base import TenantRow, new_uid


class Webhook(TenantRow):
    uid = models.CharField(max_length=16, unique=True, default=new_uid)
    sealed_address = models.BinaryField()  # the URL and signing secret, under the master secret
    topics = models.JSONField(default=list)  # empty for all
    created_at = models.DateTimeField()
    delivered_seq = models.BigIntegerField()
    failures = models.PositiveIntegerField(default=0)
    last_error = models.CharField(max_length=200, default="")
    next_attempt_at = models.DateTimeField()
