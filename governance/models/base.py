"""What all rows share, and how a model declares the text that it seals."""

import dataclasses
import secrets
from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, Literal

from django.db import models

# A row's id is its tenant's id in the high bits and a counter below, drawn under the tenant's
# lock. So ids are known before the insert, order a tenant's rows by age, and keep them together.
ROW_BITS = 40
UNSCOPED = 0

Handling = Literal["searched", "noted", "redactable", "opaque"]


def new_uid() -> str:
    return secrets.token_hex(8)


def row_range(tenant_id: int) -> tuple[int, int]:
    return tenant_id << ROW_BITS, ((tenant_id + 1) << ROW_BITS) - 1


def one_of(field: str, choices: type[models.TextChoices], name: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=models.Q(**{f"{field}__in": choices.values}), name=name)


def sealed_field(handling: Handling = "noted", *, factory: Any = None, default: Any = None) -> Any:
    """Declare a field of a `Content`. Indexing, tripwires, the erased-name check and erasure read this.

    searched: found by search and recall. noted: indexed only so that erasure finds names in it.
    redactable: as noted, but a name in it costs only that part, not the record. opaque: not text.
    """
    if factory:
        return dataclasses.field(default_factory=factory, metadata={"handling": handling})
    return dataclasses.field(default=default, metadata={"handling": handling})


@dataclasses.dataclass
class Content:
    """The sealed part of a row. A field that declares nothing counts as user text."""

    def texts(self, *handlings: Handling) -> Iterator[tuple[str, str]]:
        """(field, text) for every piece of user text, or for those handled in the given ways."""
        for name, handling in _handlings(type(self)):  # type: ignore[arg-type]
            if handling in (handlings or ("searched", "noted", "redactable")) and (
                value := getattr(self, name)
            ):
                yield from ((name, piece) for piece in _pieces(value))


@cache
def _handlings(content_class: type[Content]) -> list[tuple[str, Handling]]:
    return [
        (field.name, field.metadata.get("handling", "noted")) for field in dataclasses.fields(content_class)
    ]


def _pieces(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [piece for item in value for piece in _pieces(item)]
    return [] if value is None else [str(value)]


class TenantRow(models.Model):
    id = models.BigIntegerField(primary_key=True)
    tenant = models.ForeignKey("governance.Tenant", models.PROTECT, related_name="+", db_index=False)

    class Meta:
        abstract = True


class SealedRow(TenantRow):
    """A row whose user text is one ciphertext under a key of its own."""

    uid = models.CharField(max_length=16, default=new_uid)
    scope = models.BigIntegerField(default=UNSCOPED)  # a keyed hash of the caller's scope
    key_id = models.BigIntegerField()  # stays after an erasure, to show that the key is gone
    sealed = models.BinaryField(null=True)

    content_class: ClassVar[type[Content]]
    content: Content  # set by `records.unseal`; blank once erased
    commitment: str  # set when sealed

    class Meta:
        abstract = True

    @property
    def is_erased(self) -> bool:
        return self.sealed is None and self.key_id is not None

    @property
    def label(self) -> str:
        """How a message names the row."""
        return f"{self._meta.model_name} {self.uid}"

    @property
    def place(self) -> str:
        """What the ciphertext is bound to."""
        return f"{self._meta.model_name}/{self.tenant_id}/{self.uid}"
