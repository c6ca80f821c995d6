"""Noting a form or a request in the transaction of its change, so that neither exists without the other."""

from contextvars import ContextVar
from dataclasses import dataclass, field

from django.utils import timezone

from governance.models import SentForm
from governance.models.base import new_uid

OF_A_WRITE = "write"  # as `attempt`: the row is one write's, and its answer is the verdict


class AlreadySent(Exception):
    """No `Problem`, so that no view takes it for a refusal."""


@dataclass
class Attempt:
    digest: str
    uid: str = field(default_factory=new_uid)


current: ContextVar[Attempt | None] = ContextVar("attempt", default=None)


def note() -> None:
    """Call it under the tenant's lock."""
    if attempt := current.get():
        new = {"attempt": attempt.uid, "at": timezone.now()}
        if SentForm.objects.get_or_create(digest=attempt.digest, defaults=new)[0].attempt != attempt.uid:
            raise AlreadySent
