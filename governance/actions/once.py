"""Carrying out a form or request once, however often it is sent, and giving each copy the first answer."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.utils import timezone

from governance.errors import Conflict
from governance.models import SentForm
from governance.proofs import sealing
from governance.storage import sent_forms, transactions

AnswerT = TypeVar("AnswerT")
AlreadySent = sent_forms.AlreadySent  # `carry_out` must let it through

ANSWER_KEPT = timedelta(minutes=15)
_WAIT_FOR_THE_FIRST = timedelta(seconds=20)
_PLACE = "answer"


def once(
    form: bytes,
    carry_out: Callable[[], AnswerT],
    pack: Callable[[AnswerT], bytes | None],
    unpack: Callable[[bytes], AnswerT],
) -> AnswerT:
    """`form` must hold a random part that the server does not keep: it is the key to the answer.

    A form that changes nothing leaves no trace, and simply runs again.
    So does one whose answer `pack` declines.
    """
    attempt = sent_forms.Attempt(sealing.derive(form, "form digest").hex())
    sealer = sealing.Sealer(sealing.derive(form, "form answer"))
    sent = SentForm.objects.filter(digest=attempt.digest)
    if not sent.exists():
        reset = sent_forms.current.set(attempt)
        try:
            with suppress(sent_forms.AlreadySent):
                answer = carry_out()
                # A copy that raced the first may have been refused before it came to change anything.
                winner = sent.values_list("attempt", flat=True).first()
                if winner == attempt.uid:
                    _keep(attempt.digest, (packed := pack(answer)) and sealer.seal(packed, _PLACE))
                if winner in (None, attempt.uid):
                    return answer
        finally:
            sent_forms.current.reset(reset)
    return unpack(sealer.open(_first_answer(attempt.digest), _PLACE))


def _keep(digest: str, sealed: bytes | None) -> None:
    sent = SentForm.objects.filter(digest=digest)
    with transactions.writing():
        if sealed:
            sent.update(sealed_answer=sealed, at=timezone.now())
        else:
            sent.delete()


def _first_answer(digest: str) -> bytes:
    deadline = time.monotonic() + _WAIT_FOR_THE_FIRST.total_seconds()
    while first := SentForm.objects.filter(digest=digest).first():
        age = timezone.now() - first.at
        if first.sealed_answer and age < ANSWER_KEPT:
            return bytes(first.sealed_answer)
        if age > _WAIT_FOR_THE_FIRST or time.monotonic() > deadline:
            break
        time.sleep(0.1)
    raise Conflict(
        "This was sent before, so nothing was done again. The audit log shows what it changed.",
        code="already_sent",
    )


def sweep() -> None:
    """A form dies with its session, since signing in replaces the CSRF secret."""
    now = timezone.now()
    answered = SentForm.objects.filter(at__lt=now - ANSWER_KEPT).exclude(sealed_answer=None)
    dead = SentForm.objects.filter(at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE))
    if answered.exists() or dead.exists():
        with transactions.writing():
            answered.filter(attempt=sent_forms.OF_A_WRITE).delete()
            answered.update(sealed_answer=None)
            dead.delete()
