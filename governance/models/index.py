"""Keyed hashes of words, and vectors. With the keys they give the text away, so backups leave them out."""

from django.db import models

INDEX_TABLES = ("governance_posting", "governance_indexentry", "governance_refusal", "governance_vector")


class StatusGroup(models.IntegerChoices):
    """Keeps a key's long past out of the way of look-ups for what is active."""

    PAST = 0
    ACTIVE = 1
    HELD = 2  # pending or rejected


class Posting(models.Model):
    """One term of one record. Its migration makes the table, which on SQLite has no rowid."""

    pk = models.CompositePrimaryKey("term", "shelf", "scope", "audience", "record")
    term = models.BigIntegerField()  # keyed per tenant
    shelf = models.SmallIntegerField()
    scope = models.BigIntegerField()
    audience = models.IntegerField()
    record = models.BigIntegerField()  # a row id, which holds the tenant

    class Meta:
        managed = False


class IndexEntry(models.Model):
    """What was posted for a record, so that it can be removed exactly, and without its text."""

    record = models.BigIntegerField(primary_key=True)
    shelf = models.SmallIntegerField()
    scope = models.BigIntegerField()
    audience = models.IntegerField()
    terms = models.BinaryField()


class Vector(models.Model):
    """A memory's sentences as the embedding model reads them."""

    record = models.BigIntegerField(primary_key=True)
    key_id = models.BigIntegerField()  # the memory's, when this was sealed under it
    embedder = models.CharField(max_length=40)
    sealed = models.BinaryField()


class Refusal(models.Model):
    """A claim that the gate refused, remembered for a day."""

    digest = models.BigIntegerField(primary_key=True)
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField(db_index=True)
