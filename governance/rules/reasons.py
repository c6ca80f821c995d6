"""The one type for "why": what a rule, a model, a tripwire or a policy has against a write."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from governance.models import Memory


@dataclass(frozen=True)
class Reason:
    code: str
    message: str
    words: Sequence[str] = ()  # at fault, as the write has them
    hint: str | None = None
    field: str | None = None
    other: "Memory | None" = None  # the memory that it conflicts with
    other_words: Sequence[str] = ()
    model: str = ""
    model_score: float | None = None
    clear: bool = False  # a contradiction that leaves no doubt


def codes_of(reasons: Iterable[Reason]) -> list[str]:
    return list(dict.fromkeys(reason.code for reason in reasons))
