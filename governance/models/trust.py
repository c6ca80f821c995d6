"""Each source's record: counts, and the decisions that moved its trust."""

from django.db import models

from governance.models.base import TenantRow
from governance.models.source import Source
from governance.rules.trust import Standing


class HasStanding(models.Model):
    weighed_wins = models.FloatField(default=0)
    weighed_losses = models.FloatField(default=0)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def standing(self) -> Standing:
        return Standing(self.weighed_wins, self.weighed_losses, self.decided_at)

    @standing.setter
    def standing(self, new: Standing) -> None:
        self.weighed_wins, self.weighed_losses, self.decided_at = new.wins, new.losses, new.decided_at


class TrustLedger(HasStanding):
    """The counts follow from the events (`Event.counts`), so `verify` can replay them."""

    COUNTS = ("writes", "wins", "losses", "tombstones", "quarantines", "open_reviews")

    source = models.OneToOneField(Source, models.PROTECT, primary_key=True, related_name="ledger")
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+")
    writes = models.PositiveBigIntegerField(default=0)
    wins = models.PositiveBigIntegerField(default=0)
    losses = models.PositiveBigIntegerField(default=0)
    tombstones = models.PositiveBigIntegerField(default=0)
    quarantines = models.PositiveBigIntegerField(default=0)
    open_reviews = models.PositiveBigIntegerField(default=0)


class TrustEntry(TenantRow, HasStanding):
    """One decision's effect on one source, and the standing after it. An undo removes the entry."""

    source = models.ForeignKey(Source, models.PROTECT, related_name="trust_entries", db_index=False)
    review = models.ForeignKey("Review", models.PROTECT, null=True, related_name="+")  # none if imported
    wins = models.PositiveIntegerField()
    losses = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["source", "id"], name="trust_entry_by_source")]
