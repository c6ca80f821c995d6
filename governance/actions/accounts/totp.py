"""Codes from an authenticator app (RFC 6238). Each works once, and guessing is slowed per account."""

import math
import os
from contextlib import suppress
from datetime import timedelta

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor import InvalidToken
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.contrib.auth.models import User
from django.utils import timezone

from governance.actions.accounts import factors
from governance.errors import Invalid, Throttled
from governance.models import AuthenticatorKind, SignIn
from governance.storage import authenticators, transactions

SECRET_SIZE, STEP_SECONDS = 20, 30
TRIES, FIRST_PAUSE = 5, timedelta(minutes=15)
_MOST_DOUBLINGS = 6


def new_secret() -> bytes:
    return os.urandom(SECRET_SIZE)


def address(secret: bytes, user: User) -> str:
    """What the QR code holds."""
    return _generator(secret).get_provisioning_uri(user.username, "Memdocket")


def add(secret: bytes, code: str, *, sign_in: SignIn) -> list[str]:
    if (step := _step_of(secret, code)) is None:
        raise Invalid("code: not what the app should show. Check that the device's clock is right.")
    return factors.add(AuthenticatorKind.TOTP, secret, step, sign_in=sign_in)


def use(user: User, code: str) -> None:
    """Counted under the row's lock, so that guesses sent together are no cheaper."""
    with transactions.writing():
        row = user.authenticators.select_for_update().filter(kind=AuthenticatorKind.TOTP).first()
        if row is None:
            raise Invalid("That is not a recovery code.", code="wrong_code")
        now = timezone.now()
        if row.paused_until and row.paused_until > now:
            minutes = math.ceil((row.paused_until - now) / timedelta(minutes=1))
            raise Throttled(
                f"Too many wrong codes. Wait {minutes} minutes, or use a passkey or recovery code."
            )
        step = _step_of(authenticators.unseal(row), code) or 0
        if accepted := step > row.counter:
            row.counter, row.failures, row.used_at = step, 0, now
        else:
            row.failures += 1
            if row.failures % TRIES == 0:
                row.paused_until = now + FIRST_PAUSE * 2 ** min(row.failures // TRIES - 1, _MOST_DOUBLINGS)
        row.save()
    if not accepted:
        raise Invalid("That code is wrong, or has been used. Wait for the next one.", code="wrong_code")


def _generator(secret: bytes) -> TOTP:
    return TOTP(secret, 6, SHA1(), STEP_SECONDS)  # noqa: S303  (as HMAC, and all that many apps know)


def _step_of(secret: bytes, code: str) -> int | None:
    """A step either way allows for a slow hand and a drifting clock."""
    now = int(timezone.now().timestamp()) // STEP_SECONDS
    for step in (now + 1, now, now - 1):
        with suppress(InvalidToken):
            _generator(secret).verify(factors.bare(code).encode(), step * STEP_SECONDS)
            return step
    return None
