"""Rules that settle held writes, and the automatic verdicts that can be checked or reopened."""

from django.db import models

from governance.models.base import TenantRow, new_uid, one_of
from governance.models.memory import Memory
from governance.models.review import Choice, Review
from governance.models.source import Source
from governance.rules.learning import Terms

RULE_ACTOR = "rule:"  # with a rule's id, in `Memory.removed_by`


class RuleStatus(models.TextChoices):
    ACTIVE = "active"
    RETIRED = "retired"  # by an admin
    STOPPED = "stopped"  # by its spot checks


class Rule(TenantRow):
    """Its terms never change, so a verdict that names it can always be explained."""

    uid = models.CharField(max_length=16, default=new_uid)
    source = models.ForeignKey(Source, models.PROTECT, related_name="+")
    reasons = models.JSONField()
    against = models.CharField(max_length=8)
    choice = models.CharField(max_length=16, choices=Choice)
    label = models.CharField(max_length=16, default="")  # which of a write's labels it asks about
    # The label's value. It is kept as a note, so it is sealed and erasure finds it.
    note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    learnt = models.BooleanField()
    status = models.CharField(max_length=16, choices=RuleStatus, default=RuleStatus.ACTIVE)
    watched = models.BooleanField(default=False)  # a recent spot check found it wrong
    added_by = models.CharField(max_length=80)
    added_at = models.DateTimeField()
    ended_by = models.CharField(max_length=80, default="")
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "uid"], name="rule_uid"),
            one_of("status", RuleStatus, "rule_status"),
        ]

    @property
    def terms(self) -> Terms:
        """Its note must be unsealed."""
        value = self.note.content.text if self.note else ""
        return Terms(self.source.name, frozenset(self.reasons), self.against, self.choice, self.label, value)

    @property
    def state(self) -> str:
        """Its status, or "erased" if it would be active but an erasure took its label."""
        lost_its_label = self.label and not self.terms.value
        return "erased" if lost_its_label and self.status == RuleStatus.ACTIVE else self.status


class Decider(models.TextChoices):
    RULE = "rule", "Rules"
    TRUST = "trust", "Trust"
    MODEL = "model", "Models"


class Draw(models.TextChoices):
    SAMPLE = "sample"  # at the policy's rate. Only these estimate an error rate.
    WATCH = "watch"  # beyond it, because its rule is watched


class CheckAnswer(models.TextChoices):
    RIGHT = "right"
    WRONG = "wrong"


class AutomaticVerdict(TenantRow):
    """One for each write that a rule settled, and each other verdict that was drawn for a spot check.

    It is no `Review`, so trust and suggestions, which read reviews, see only what people decided.
    """

    uid = models.CharField(max_length=16, default=new_uid)
    memory = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    decider = models.CharField(max_length=8, choices=Decider)
    rule = models.ForeignKey(Rule, models.PROTECT, null=True, related_name="verdicts", db_index=False)
    choice = models.CharField(max_length=16, choices=Choice)
    rivals = models.JSONField(default=list)  # ids
    at = models.DateTimeField()
    draw = models.CharField(max_length=8, choices=Draw, default="")  # blank unless it is a spot check
    answer = models.CharField(max_length=8, choices=CheckAnswer, default="")
    answered_by = models.CharField(max_length=80, default="")
    answered_at = models.DateTimeField(null=True)
    note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    review = models.ForeignKey(Review, models.PROTECT, null=True, related_name="+")  # once it is reopened

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["tenant", "uid"], name="automatic_verdict_uid"),
            one_of("decider", Decider, "automatic_verdict_decider"),
        ]
        indexes = [
            models.Index(fields=["rule", "id"], name="verdict_by_rule"),
            models.Index(fields=["tenant", "answer", "id"], name="spot_checks", condition=~models.Q(draw="")),
            models.Index(
                fields=["rule", "answered_at"],
                name="answers_by_rule",
                condition=models.Q(answered_at__isnull=False),
            ),
        ]
