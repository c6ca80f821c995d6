"""What counts as acceptable input, whichever interface brought it."""

import datetime as dt
import json
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from governance import limits
from governance.errors import Invalid

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_BLANK = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]*")
NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.@+-]{0,63}"
_PROBLEMS_SHOWN = 10
_MOST_FIELDS = 100


def _check(value: Any, limit: int, blank: bool = False) -> Any:
    if not isinstance(value, str):
        return value  # the type's own error is clearer
    if "\0" in value:
        raise ValueError("holds a NUL character")
    if _HALF_CHARACTER.search(value):
        raise ValueError("holds a lone surrogate (half of an emoji or other character)")
    if len(value.encode()) > limit:
        raise ValueError(f"is longer than the limit of {limit} bytes")
    if not blank and _BLANK.fullmatch(value):
        raise ValueError("is blank")
    return value


def checked_text(field: str, value: str, limit: int, *, blank: bool = False) -> str:
    try:
        _check(value, limit, blank)
    except ValueError as error:
        raise Invalid(f"{field}: {error}") from None
    return value


def fitted(value: str, limit: int) -> str:
    """As many whole characters as the limit has room for."""
    return value.encode()[:limit].decode(errors="ignore")


def checked_name(field: str, value: str) -> str:
    """Names of tenants, sources, groups and users stand in URLs and in the ledger, unsealed."""
    if not re.fullmatch(NAME_PATTERN, value):
        raise Invalid(f"{field}: use 1 to 64 letters, digits and _ . @ + -, starting with a letter or digit")
    return value


def _check_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    level: list[Any] = [metadata]
    for _ in range(limits.METADATA_LEVELS):
        inner = [
            part for item in level for part in ([*item, *item.values()] if isinstance(item, dict) else item)
        ]
        level = [part for part in inner if isinstance(_check(part, limits.METADATA, True), dict | list)]
    if level:
        raise ValueError(f"is nested deeper than the limit of {limits.METADATA_LEVELS} levels")
    compact = json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    _check(compact, limits.METADATA)
    return metadata


def _day(value: Any) -> Any:
    """A date, or the UTC date of a time. A bare number is never taken for one."""
    if isinstance(value, dt.date):
        return value
    try:
        moment = dt.datetime.fromisoformat(value)
        return (moment.astimezone(dt.UTC) if moment.tzinfo else moment).date()
    except (TypeError, ValueError, OverflowError):
        raise ValueError("must be a date such as 2026-03-14") from None


def _within(limit: int, *, blank: bool = False) -> BeforeValidator:
    return BeforeValidator(partial(_check, limit=limit, blank=blank))


Text = Annotated[str, _within(limits.TEXT)]
Evidence = Annotated[str, _within(limits.EVIDENCE)]
DocumentText = Annotated[str, _within(limits.DOCUMENT)]
Key = Annotated[str, _within(limits.KEY)]
Label = Annotated[str, _within(limits.LABEL)]
LabelOrBlank = Annotated[str, _within(limits.LABEL, blank=True)]
Labels = Annotated[list[Label], Field(max_length=limits.LIST_ITEMS)]
Reason = Annotated[str, _within(limits.REASON, blank=True)]
QueryText = Annotated[str, _within(limits.QUERY)]
Metadata = Annotated[dict[str, Any], AfterValidator(_check_metadata)]
Day = Annotated[dt.date, BeforeValidator(_day)]
Id = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
Audience = Annotated[str, Field(pattern=rf"^(tenant|private|group:{NAME_PATTERN})$")]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, given: Any) -> Any:
        """Each unknown field becomes an error of its own, and a request has room for a million."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"An object has more than the limit of {_MOST_FIELDS} fields.")
        return given


ModelT = TypeVar("ModelT", bound=BaseModel)


def parse(model: type[ModelT], data: Any) -> ModelT:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid(describe(error.errors())) from None


def describe(errors: Iterable[Mapping[str, Any]]) -> str:
    """Validation errors as "field: cause", without the values."""
    described = []
    for error in list(errors)[:_PROBLEMS_SHOWN]:
        cause = {"extra_forbidden": "unknown field", "model_type": "must be an object"}.get(
            error["type"], error["msg"].removeprefix("Value error, ")
        )
        field = ".".join(str(part)[:80] for part in error["loc"])
        described.append(f"{field}: {cause}" if field else cause)
    return "; ".join(described)
