"""The head of a tenant's log, its Merkle tree and its signed checkpoints."""

from typing import TypedDict

from django.db import models

from governance.models.tenant import Tenant


class Erasing(TypedDict):
    """How far a large erasure has come, and what nothing else may touch until it is through."""

    erasure: str
    done: int
    total: int
    scopes: list[int]
    documents: list[int]  # shared ones, which a memory of any scope may cite


class LedgerHead(models.Model):
    """Every action locks this row first: one writer per tenant at a time."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="head")
    origin = models.CharField(max_length=200)
    size = models.BigIntegerField(default=0)
    rows = models.BigIntegerField(default=0)  # row ids drawn so far
    newest_key = models.BigIntegerField(default=0)  # of any sealed row: a keyring without it is older
    marker_lengths = models.JSONField(default=list)  # of erased names, in words; 0 for a whole scope
    erasing = models.JSONField(null=True)  # an `Erasing`, between the batches of a large erasure


class TreeNode(models.Model):
    """The hash of a complete subtree. Low levels are not kept: they are quick to recompute."""

    pk = models.CompositePrimaryKey("tenant", "level", "position")
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    level = models.PositiveSmallIntegerField()
    position = models.BigIntegerField()
    digest = models.BinaryField()


class EventSpan(models.Model):
    """Where and when one source's events of one type are, in a block of the log. Blank names mean all."""

    pk = models.CompositePrimaryKey("tenant", "source", "block", "type")
    tenant = models.ForeignKey(Tenant, models.PROTECT, related_name="+", db_index=False)
    source = models.CharField(max_length=64)
    block = models.BigIntegerField()
    type = models.CharField(max_length=32)
    first = models.BigIntegerField()
    last = models.BigIntegerField()
    earliest = models.DateTimeField()
    latest = models.DateTimeField()


class Checkpoint(models.Model):
    """The latest signed checkpoint. The keyring keeps a copy, out of this database's reach."""

    tenant = models.OneToOneField(Tenant, models.PROTECT, primary_key=True, related_name="+")
    size = models.BigIntegerField()
    note = models.TextField()
    signed_at = models.DateTimeField()
