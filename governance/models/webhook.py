"""Where a tenant's notifications go, and the messages that have not yet arrived."""

from django.db import models

from governance.models.base import TenantRow, new_uid
from governance.models.event import Event
from governance.proofs.sealing import sha256


class Webhook(TenantRow):
    uid = models.CharField(max_length=16, unique=True, default=new_uid)
    sealed_address = models.BinaryField()  # the URL and signing secret, under the master secret
    topics = models.JSONField(default=list)  # empty for all
    label_note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    disabled = models.BooleanField(default=False)  # the receiver answered 410 Gone
    queued_seq = models.BigIntegerField()  # how far the ledger has been read for it
    delivered_at = models.DateTimeField(null=True)  # the last success
    failures = models.PositiveIntegerField(default=0)  # attempts since the last success
    last_error = models.CharField(max_length=200, default="")
    paused_until = models.DateTimeField(null=True)  # the receiver is down, or asked for a rest
    leased_until = models.DateTimeField(null=True)  # a worker is sending to it


class WebhookMessage(models.Model):
    """Deleted once it is delivered. Its body is made from the event, at each attempt."""

    id = models.BigAutoField(primary_key=True)
    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="messages", db_index=False)
    event = models.ForeignKey(Event, models.PROTECT, related_name="+", db_index=False)
    topic = models.CharField(max_length=32)
    queued_at = models.DateTimeField()
    attempts = models.PositiveIntegerField(default=0)
    last_error = models.CharField(max_length=200, default="")
    retry_at = models.DateTimeField(null=True)  # null: as soon as its turn comes
    failed = models.BooleanField(default=False)  # given up, until an admin has it sent again

    class Meta:
        constraints = [models.UniqueConstraint(fields=["webhook", "event", "topic"], name="queued_once")]
        indexes = [
            models.Index(fields=["webhook", "id"], condition=models.Q(failed=False), name="waiting_messages")
        ]

    @property
    def public_id(self) -> str:
        """The header `webhook-id`. From the leaf, not its number, which comes round again after a restore."""
        return (
            "msg_" + sha256(f"{self.webhook.uid} {self.topic} ".encode() + bytes(self.event.leaf)).hex()[:32]
        )
