"""The second database. Without it, no copy of the first can be read."""

from typing import Any

from django.db import models

KEYRING = "keyring"


class Keyring(models.Model):
    """One row."""

    installation = models.CharField(max_length=16)
    secret_check = models.CharField(max_length=64)
    next_key_id = models.BigIntegerField(default=0)


class RecordKey(models.Model):
    """A record's key, wrapped by the master secret; all zeros once destroyed.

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


class KeyringRouter:
    _names = frozenset({"keyring", "recordkey", "signingkey", "keptcheckpoint", "erasurerecord"})

    def db_for_read(self, model: type[models.Model], **hints: Any) -> str:
        return KEYRING if model._meta.model_name in self._names else "default"

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool:
        return (db == KEYRING) == (model_name in self._names)
