"""Who read what: ids and names of actors, never text.

These tables stand apart from the data and its migrations. On SQLite they have a file of their own, so that
a reader never waits for a writer, and on either database a restore leaves them as they are.
"""

from typing import Any, ClassVar

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, models

READS = "reads" if "reads" in settings.DATABASES else DEFAULT_DB_ALIAS
_APP = "reads"


class ReadKind(models.TextChoices):
    VIEW = "view"
    SEARCH = "search"
    EXPORT = "export"


class Reader(models.TextChoices):
    """Each has a quota of its own, so that busy agents push no person's reads out."""

    PERSON = "person"
    STAFF_TOKEN = "staff_token"  # noqa: S105
    AGENT = "agent"


class Read(models.Model):
    """One reply. It names things by uid, because a restore can give a row's id to another."""

    id = models.BigAutoField(primary_key=True)
    tenant = models.CharField(max_length=32)
    at = models.DateTimeField()
    actor = models.CharField(max_length=80)
    reader = models.CharField(max_length=16, choices=Reader)
    token = models.CharField(max_length=16)
    kind = models.CharField(max_length=8, choices=ReadKind)
    route = models.CharField(max_length=120)  # its pattern, without what the caller filled in
    memories = models.JSONField(default=list)
    documents = models.JSONField(default=list)
    everything = models.BooleanField(default=False)  # an export of the whole tenant
    weight = models.PositiveIntegerField()  # the rows that it takes, here and in `ReadRecord`

    objects: ClassVar["models.Manager[Read]"] = models.Manager()

    class Meta:
        app_label = _APP
        indexes = [
            models.Index(fields=["tenant", "reader", "id", "weight"], name="read_by_reader"),
            models.Index(fields=["tenant", "actor", "id"], name="read_by_actor"),
            models.Index(fields=["tenant", "id"], name="read_of_all", condition=models.Q(everything=True)),
        ]


class ReadRecord(models.Model):
    """Finds the reads of one memory or document."""

    pk = models.CompositePrimaryKey("uid", "read")
    uid = models.CharField(max_length=16)
    read = models.BigIntegerField()

    objects: ClassVar["models.Manager[ReadRecord]"] = models.Manager()

    class Meta:
        app_label = _APP


class ReadsRouter:
    def db_for_read(self, model: type[models.Model], **hints: Any) -> str | None:
        return READS if model._meta.app_label == _APP else None

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool | None:
        return False if db == "reads" else None
