"""What all rows share, and how a model declares the text that it seals."""

import dataclasses
import secrets
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from django.db import models
from django.db.models.base import ModelState

# A row's id is its tenant's id in the high bits and a counter below, drawn under the tenant's
# lock. So ids are known before the insert, order a tenant's rows by age, and keep them together.
ROW_BITS = 40
UNSCOPED = 0

Handling = Literal["searched", "noted", "redactable", "opaque"]
ModelT = TypeVar("ModelT", bound=models.Model)


def new_uid() -> str:
    return secrets.token_hex(8)


def row_range(tenant_id: int) -> tuple[int, int]:
    return tenant_id << ROW_BITS, ((tenant_id + 1) << ROW_BITS) - 1


def one_of(field: str, choices: type[models.TextChoices], name: str) -> models.CheckConstraint:
    return models.CheckConstraint(condition=models.Q(**{f"{field}__in": choices.values}), name=name)


def new_row(model: type[ModelT], **columns: Any) -> ModelT:
    """`model(**columns)` at a tenth of the cost, for the rows that every write makes. Takes ids, not rows."""
    constant, drawn = _defaults(model)
    return assemble(model, constant | {name: draw() for name, draw in drawn} | columns)


def assemble(model: type[ModelT], attributes: dict[str, Any], stored_in: str | None = None) -> ModelT:
    """A row from a value for each of its columns."""
    row, state = object.__new__(model), ModelState()
    state.db, state.adding = stored_in, stored_in is None
    attributes["_state"], row.__dict__ = state, attributes
    return row


@cache
def _defaults(model: type[models.Model]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    fields = model._meta.fields
    drawn = [
        (field.attname, field.default) for field in fields if field.has_default() and callable(field.default)
    ]
    return {field.attname: field.get_default() for field in fields}, drawn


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

    def texts(self, *handlings: Handling) -> list[tuple[str, str]]:
        """(field, text) for every piece of user text, or for those handled in the given ways."""
        values = vars(self)
        names = _fields(type(self), handlings or ("searched", "noted", "redactable"))  # type: ignore[arg-type]
        return [(name, piece) for name in names if values[name] for piece in _pieces(values[name])]


@cache
def _fields(content_class: type[Content], handlings: tuple[Handling, ...]) -> list[str]:
    fields = dataclasses.fields(content_class)
    return [field.name for field in fields if field.metadata.get("handling", "noted") in handlings]


def _pieces(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [piece for item in value for piece in _pieces(item)]
    return [] if value is None else [str(value)]


class MarkerSearch(NamedTuple):
    """Whether a new row names someone who was erased, going by the markers up to an id."""

    last_id: int
    field: str | None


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
    marker_search: MarkerSearch | None = None  # set by `markers.search_ahead`
    is_lost = False  # set by `records.unseal`: the keyring lacks its key, so `content` is blank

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
