"""Held writes, and what was found against them."""

from dataclasses import dataclass

from django.db import models

from governance.models.base import Content, SealedRow, TenantRow, new_uid, one_of, sealed_field
from governance.models.memory import Memory
from governance.models.source import Source
from governance.rules.reasons import Reason

TRIPWIRES = ("newcomer", "burst", "injection", "secret", "personal_data", "previously_rejected")
SUSPICIONS = MODEL_CONTRADICTION, MODEL_PARAPHRASE = ("model_contradiction", "model_paraphrase")
CONTRADICTIONS = ("contradiction", MODEL_CONTRADICTION)


class ReviewStatus(models.TextChoices):
    OPEN = "open"
    DECIDED = "decided"
    WITHDRAWN = "withdrawn"


class Choice(models.TextChoices):
    NEW = "new"
    OLD = "old"
    BOTH = "both"
    NEITHER = "neither"
    EDIT = "edit"


class Review(TenantRow):
    uid = models.CharField(max_length=16, default=new_uid)
    memory = models.ForeignKey(Memory, models.PROTECT, related_name="reviews")
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=16, choices=ReviewStatus, default=ReviewStatus.OPEN)
    opened_at = models.DateTimeField()
    overdue = models.BooleanField(default=False)
    count = models.PositiveIntegerField(default=1)  # how often the write was sent
    revision = models.PositiveIntegerField(default=0)
    assignee = models.CharField(max_length=80, default="")  # a console user's name
    choice = models.CharField(max_length=16, choices=Choice, default="")
    decided_by = models.CharField(max_length=80, default="")
    decided_at = models.DateTimeField(null=True)
    note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    # Once decided: the rivals' ids, and by id what the memories were before, for an undo.
    rivals = models.JSONField(default=list)
    before = models.JSONField(default=dict)
    bulk = models.BigIntegerField(null=True)  # the bulk decision that it is part of: its first event's number

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "uid"], name="review_uid"),
            models.UniqueConstraint(
                fields=["memory"], condition=models.Q(status=ReviewStatus.OPEN), name="one_open_review"
            ),
            one_of("status", ReviewStatus, "review_status"),
            models.CheckConstraint(
                condition=models.Q(
                    status=ReviewStatus.DECIDED, choice__in=Choice.values, decided_at__isnull=False
                )
                | (~models.Q(status=ReviewStatus.DECIDED) & models.Q(choice="", decided_at__isnull=True)),
                name="decided_reviews_have_a_decision",
            ),
        ]
        indexes = [
            models.Index(fields=["tenant", "status", "id"], name="review_queue"),
            models.Index(fields=["source", "status", "id"], name="review_by_source"),
            models.Index(
                fields=["tenant", "assignee", "status", "id"],
                name="review_by_assignee",
                condition=~models.Q(assignee=""),
            ),
            models.Index(fields=["tenant", "decided_at"], name="review_by_decision_time"),
            models.Index(
                fields=["tenant", "bulk", "id"], name="review_by_bulk", condition=models.Q(bulk__isnull=False)
            ),
        ]


class Claim(models.Model):
    """Who is looking at a review. Advice to other reviewers: versions, not claims, guard decisions."""

    review = models.OneToOneField(Review, models.CASCADE, primary_key=True, related_name="claim")
    tenant = models.ForeignKey("Tenant", models.PROTECT, related_name="+")
    holder = models.CharField(max_length=80)
    until = models.DateTimeField()


@dataclass
class FindingContent(Content):
    message: str = sealed_field(default="")
    words: list[str] = sealed_field(factory=list)  # at fault in the write, or what a tripwire matched
    other_words: list[str] = sealed_field(factory=list)  # at fault in the other memory
    hint: str | None = sealed_field()
    field: str | None = sealed_field("opaque")


class Finding(SealedRow):
    """One reason against a write: a tripwire's hit, a conflict, a doubt about its evidence."""

    code = models.CharField(max_length=40)
    memory = models.ForeignKey(Memory, models.PROTECT, related_name="findings")
    other = models.ForeignKey(Memory, models.PROTECT, null=True, related_name="+")
    review = models.ForeignKey(
        Review, models.PROTECT, null=True, related_name="findings"
    )  # none if only flagged
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField()
    model = models.CharField(max_length=200, default="")  # set when a model raised it
    model_score = models.FloatField(null=True)

    content_class = FindingContent
    content: FindingContent

    class Meta:
        indexes = [
            models.Index(fields=["tenant", "code", "id"], name="finding_by_code"),
            models.Index(fields=["source", "code", "id"], name="finding_by_source"),
        ]

    @property
    def message(self) -> str:
        return self.content.message or "The details went with an erasure."

    @property
    def reason(self) -> Reason:
        """What it stores, without the other memory."""
        content = self.content
        return Reason(
            self.code,
            self.message,
            content.words,
            content.hint,
            content.field,
            other_words=content.other_words,
            model=self.model,
            model_score=self.model_score,
        )
