"""An erasure's plan: all that it takes to carry it out again on an older copy of the database.

It is stored in both databases, so it holds ids, keyed hashes and ciphertext, and no text.
"""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from governance.models import SEALED_MODELS, Erasure, SealedRow
from governance.storage import sql


class Step(BaseModel):
    """One row: erased or, with `sealed`, sealed anew."""

    model: str
    id: int
    uid: str  # a restore frees row ids for other rows, so the id alone does not identify one
    key: int  # to destroy
    new_key: int | None = None
    sealed: str | None = None  # base64
    commitment: str | None = None


class Plan(BaseModel):
    version: Literal[1] = 1
    kind: str
    scope: int
    requested_by: str
    requested_at: datetime
    decided_by: str
    decided_at: datetime
    subject_commitment: str
    name_commitments: list[str] = []
    first_approved_by: str = ""
    first_approved_at: datetime | None = None
    counts: dict[str, int]
    steps: list[Step]
    scopes: list[int] = []  # closed to other changes between the batches of a large erasure
    own_key: int
    earlier_keys: list[int]  # of requests that were amended, and so sealed more than once
    markers: list[tuple[int, int]]  # digest, length in words
    documents: list[int]
    spared: list[int]  # rows that hold the name only within somebody else's
    last_row: int  # later rows came after the erasure

    @classmethod
    def of(cls, erasure: Erasure) -> "Plan":
        return cls.model_validate(erasure.plan)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def keys(self) -> list[int]:
        """All but its own, which lasts until the probe has used the name."""
        return [*(step.key for step in self.steps), *self.earlier_keys]

    def rows(self, tenant_id: int, steps: list[Step] | None = None) -> list[tuple[Step, SealedRow]]:
        """The steps, or those given, whose rows this database has."""
        steps = self.steps if steps is None else steps
        stored = {
            (name, row.id, row.uid): row
            for name, model in SEALED_MODELS.items()
            for row in sql.by_id(model, [step.id for step in steps if step.model == name])
            if row.tenant_id == tenant_id
        }
        return [(step, row) for step in steps if (row := stored.get((step.model, step.id, step.uid)))]
