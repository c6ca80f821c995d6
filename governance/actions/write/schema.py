"""What a writer may ask for."""

import datetime as dt
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, model_validator

from governance import inputs, limits
from governance.models import Source, Status


class Write(inputs.Input):
    text: inputs.Text = Field(description="The claim to remember.")
    key: inputs.Key | None = Field(None, description="The place that it holds: one active text per key.")
    subjects: inputs.Labels | None = Field(None, description="Whom it is about; else read from the text.")
    evidence: inputs.Evidence | None = Field(None, description="A verbatim quote that supports the claim.")
    speaker: inputs.Label | None = Field(None, description='Who "I" is.')
    document: inputs.Id | None = Field(None, description="The document in which the evidence stands.")
    scope: inputs.Label | None = Field(None, description="Your id for the customer or project.")
    shared: StrictBool = Field(False, description="It has no scope on purpose: every scope may read it.")
    category: inputs.Label | None = None
    tags: inputs.Labels | None = None
    metadata: inputs.Metadata | None = None
    importance: float = Field(0.5, ge=0, le=1, strict=True)
    ttl_seconds: float | None = Field(None, gt=0, le=limits.TTL_SECONDS, strict=True)
    date: inputs.Day | None = Field(None, description="The day it is about.")
    source_kind: inputs.Label | None = None
    audience: inputs.Audience = "tenant"
    supersedes: Annotated[list[inputs.Id], Field(max_length=limits.LIST_ITEMS)] | None = None
    arbitration: Literal["trust", "manual"] | None = None
    reservation: inputs.Label | None = None
    acknowledge_erasure: StrictBool = False
    dry_run: StrictBool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.document and not self.evidence:
            raise ValueError("document: needs `evidence`, the quote that stands in it")
        if self.shared and self.scope:
            raise ValueError("shared: is for a write without `scope`")
        return self


@dataclass(frozen=True)
class ImportedRow:
    """An imported row: a write, with the past that it brings along."""

    fields: dict[str, Any]  # of a `Write`
    source: Source
    import_id: str  # a digest of the row; a second row with the same one adds nothing
    status: str = Status.ACTIVE
    created_at: dt.datetime | None = None
    expires_at: dt.datetime | None = None
    pinned: bool = False
    reason: str = ""  # why it has that status
    expects_scope: bool = False  # its file or its source uses scopes
    one_of_several: bool = False  # its `import_id` is shared with rows under other keys
