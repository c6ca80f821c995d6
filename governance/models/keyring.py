"""The second database. Without it, no copy of the first can be read."""

from typing import Any

from django.db import models

KEYRING = "keyring"


class Keyring(models.Model):
    """One row."""

    installation = models.CharField(max_length=16)
    secret_check = models.CharField(max_length=64)
    next_key_id = models.BigIntegerField(default=0)


class KeptKeys(models.Model):
    """One row, sealed under the master secret: the keys that outlive a rotation."""

    sealed = models.BinaryField()


class RecordKey(models.Model):
    """A record's key, wrapped by the master secret; all zeros once destroyed, all ones once given up.

    Ids only grow and rows never change size, so SQLite never moves one and leaves a copy behind.
    """

    id = models.BigIntegerField(primary_key=True)
    wrapped = models.BinaryField()


class SigningKey(models.Model):
    """The newest signs. The others stay so that what they signed still verifies."""

    public_key = models.CharField(max_length=44, unique=True)
    wrapped = models.BinaryField()
    created_at = models.DateTimeField()


class KeptCheckpoint(models.Model):
    """The latest checkpoint of each log origin."""

    origin = models.CharField(max_length=200, unique=True)
    tenant_uid = models.CharField(max_length=16, db_index=True)
    size = models.BigIntegerField()
    note = models.TextField()


class ErasureRecord(models.Model):
    """What a restore needs in order to erase again."""

    tenant_uid = models.CharField(max_length=16)
    uid = models.CharField(max_length=16)
    plan = models.JSONField()
    certificate = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_uid", "uid"], name="erasure_record_uid")]


class Credential(models.TextChoices):
    TOKEN = "token"  # noqa: S105
    ROLE = "role"
    PASSWORD = "password"  # noqa: S105
    AUTHENTICATORS = "authenticators"
    SOURCE = "source"
    WEBHOOK = "webhook"
    RULE = "rule"
    SAFEGUARD = "safeguard"  # a setting; storage/revocations.py lists them


class Revocation(models.Model):
    """The latest state of a credential, and the event that set it. A later one has a higher id."""

    tenant_uid = models.CharField(max_length=16)
    kind = models.CharField(max_length=16, choices=Credential)
    name = models.CharField(max_length=150)
    sealed = models.BinaryField()  # under the master secret
    event_id = models.BigIntegerField()
    event_mac = models.BinaryField()  # a restore frees the id for another event

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_uid", "kind", "name"], name="revocation_name")]

    @property
    def place(self) -> str:
        """What the ciphertext is bound to."""
        return f"revocation/{self.tenant_uid}/{self.kind}/{self.name}"


class KeptDecision(models.Model):
    """What a restore needs in order to place or release a legal hold again, or to lift an erasure."""

    tenant_uid = models.CharField(max_length=16)
    type = models.CharField(max_length=32)  # of its event
    uid = models.CharField(max_length=16)  # of the hold or the erasure
    details = models.JSONField()  # ids, keyed hashes, and ciphertext under record keys

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_uid", "type", "uid"], name="kept_decision")]


class KeyBackup(models.Model):
    """One row, from the first backup on: where the keyring's copy is kept."""

    folder = models.TextField()
    destructions = models.BigIntegerField(default=0)  # tells whether the copy holds keys destroyed since


class StrandedKeys(models.Model):
    """One row, from a restore to the next erasure: keys below this id may belong to no restored record."""

    below = models.BigIntegerField()


class KeyringRouter:
    _names = frozenset(
        model._meta.model_name
        for model in (
            *(Keyring, KeptKeys, RecordKey, SigningKey, KeptCheckpoint, ErasureRecord),
            *(Revocation, KeptDecision, KeyBackup, StrandedKeys),
        )
    )

    def db_for_read(self, model: type[models.Model], **hints: Any) -> str:
        return KEYRING if model._meta.model_name in self._names else "default"

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool:
        return (db == KEYRING) == (model_name in self._names)
