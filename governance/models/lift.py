"""A person's new consent, after which an erasure's markers no longer turn writes away."""

from django.db import models

from governance.models.base import TenantRow


class Lift(TenantRow):
    erasure = models.OneToOneField("Erasure", models.PROTECT, related_name="lift")
    lifted_by = models.CharField(max_length=80)
    lifted_at = models.DateTimeField()
    note = models.ForeignKey("Note", models.PROTECT, null=True, related_name="+", db_index=False)
    # "SCOPE/DIGEST" in hex for each marker that went, so that the certificate is still found by name.
    markers = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["tenant", "id"], name="lift_by_tenant")]

    @staticmethod
    def entry(scope: int, digest: int) -> str:
        return f"{scope:016x}/{digest:016x}"

    @staticmethod
    def digest_in(entry: str) -> int:
        return int(entry.partition("/")[2], 16)
