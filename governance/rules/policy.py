"""A tenant's settings, and their overrides per source and key prefix."""

from functools import cached_property
from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, ConfigDict, Field

from governance.rules.text import normalise

Phrase = Annotated[str, Field(min_length=3, max_length=200)]
AUTOMATIC: Final = "automatic"
BurstLimit = Annotated[int, Field(ge=0, le=10**6)] | Literal["automatic"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    conflict: Literal["manual", "trust", "overwrite", "keep_both"] = Field(
        "manual", description="What happens when another text holds the key."
    )
    trust_gap: float = Field(0.25, ge=0, le=1, description="The lead in trust that wins an arbitration.")
    write_arbitration: bool = Field(True, description="Whether a write may ask for arbitration on trust.")
    own_updates: Literal["hold", "supersede"] = Field(
        "hold", description="What happens when a source plainly updates its own key."
    )
    contradictions: Literal["hold", "own", "flag"] = Field(
        "hold",
        description="Whether a write that contradicts a memory is held, or admitted and marked. "
        "With own, a source's clear update of its own memory replaces it, and any other is held.",
    )
    require_evidence: Literal["off", "quote", "document"] = Field(
        "off", description="The evidence without which a write is refused."
    )
    unsupported: Literal["refuse", "review", "mark"] = Field(
        "refuse",
        description="What happens to a claim that its evidence does not support. "
        "Mark admits it as unverified, unless the evidence contradicts it.",
    )
    model_support: Literal["automatic", "admit", "review", "off"] = Field(
        AUTOMATIC,
        description="What happens when a model finds a claim in its evidence. "
        "Automatic admits it, or sends it to review where evidence is required.",
    )
    burst_limit: BurstLimit = Field(
        AUTOMATIC,
        description="Automatic holds floods at one scope or key. A number is the writes from a source per "
        "window before it is held. 0 lifts it.",
    )
    burst_window_seconds: int = Field(60, ge=1, le=86_400, description="The window of the burst limit.")
    rate_limit: int = Field(6000, ge=0, le=10**7, description="Requests a minute per token. 0 lifts it.")
    open_review_limit: int = Field(10_000, ge=1, le=10**6, description="Open reviews per source.")
    injection_phrases: tuple[Phrase, ...] = Field(
        (), max_length=200, description="Further phrases that trip the injection tripwire."
    )
    reservation_seconds: int = Field(300, ge=1, le=86_400, description="How long a reservation lasts.")
    half_life_days: float = Field(30, ge=0.1, le=36_500, description="Days in which a score halves.")
    review_deadline_hours: float = Field(24, gt=0, le=8760, description="When an open review is overdue.")
    queue_behind_hours: float = Field(
        24, ge=0, le=8760, description="The queue is behind once its oldest review is older. 0 lifts it."
    )
    queue_behind_reviews: int = Field(
        1000, ge=0, le=10**7, description="The queue is behind once more reviews are open. 0 lifts it."
    )
    spot_check_rate: float = Field(
        0.05,
        ge=0,
        le=1,
        description="The share of verdicts by rules, trust and models that a person is asked to check. "
        "At 0 no error rate is known, and no rule stops itself.",
    )
    erasure_deadline_days: float = Field(
        30, gt=0, le=3650, description="Days from an erasure request until it is overdue."
    )
    retention_days: float = Field(
        0,
        ge=0,
        le=36_500,
        description="Days after which a memory that is no longer active is erased for good. 0 keeps it.",
    )
    personal_data: Literal["off", "hold", "refuse"] = Field(
        "off", description="What happens to a write with a card, bank or national id number."
    )
    require_second_factor: bool = Field(
        False, description="Whether everyone must show a second factor to use this tenant in the console."
    )
    second_admin: bool = Field(
        False,
        description="Whether an erasure, and switching this off, need a second admin. Tokens and accounts "
        "that an admin made count as that admin, so add the second on the command line.",
    )


PER_SOURCE = (
    "conflict",
    "own_updates",
    "contradictions",
    "require_evidence",
    "unsupported",
    "model_support",
    "personal_data",
    "burst_limit",
    "burst_window_seconds",
    "rate_limit",
    "open_review_limit",
)
PER_PREFIX = ("conflict",)
PRESETS: dict[str, dict[str, Any]] = {
    "default": {"own_updates": "hold", "contradictions": "hold", "burst_limit": AUTOMATIC},
    "high-volume": {"own_updates": "supersede", "contradictions": "flag", "burst_limit": 2000},
}


class Policy(BaseModel):
    """Only what was set is kept. A key prefix beats a source, which beats the tenant."""

    version: Literal[1] = 1
    tenant: dict[str, Any] = {}
    sources: dict[str, dict[str, Any]] = {}
    prefixes: dict[str, dict[str, Any]] = {}

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self.tenant)

    @cached_property
    def _by_source(self) -> dict[str, Settings]:
        return {name: Settings(**self.tenant | values) for name, values in self.sources.items()}

    def for_source(self, source: str) -> Settings:
        return self._by_source.get(source, self.settings)

    def for_key(self, key: str | None, source: str) -> str:
        """The conflict policy that guards a key against a source."""
        normal = normalise(key or "")
        matching = [prefix for prefix in self.prefixes if normal.startswith(prefix)]
        if matching:
            return str(self.prefixes[max(matching, key=len)]["conflict"])
        return self.for_source(source).conflict
