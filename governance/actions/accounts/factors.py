"""Adding and removing second factors, and the recovery codes that stand in for them."""

import base64
import os
import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from governance import clock
from governance.actions.accounts.change import AccountChange, changing_account
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from governance.models import Authenticator, AuthenticatorKind, SignIn
from governance.proofs.sealing import sha256
from governance.queries import accounts, actors
from governance.storage import authenticators

RECENT = timedelta(minutes=10)
RECOVERY_CODES, RECOVERY_CODE_LENGTH = 10, 24  # 120 bits each, so a plain hash keeps them
_MOST_FACTORS = 10


def is_recent(sign_in: SignIn) -> bool:
    """Whether whoever sits at this session proved who they are just now."""
    return timezone.now() - sign_in.proved_at < RECENT


def add(kind: str, secret: bytes, counter: int, *, sign_in: SignIn) -> list[str]:
    """A new authenticator app replaces the old. Returns recovery codes if the user has none."""
    with changing_account(sign_in.user.username) as account:
        _require_recent(sign_in)
        if kind == AuthenticatorKind.TOTP:
            account.user.authenticators.filter(kind=kind).delete()
        if accounts.factors(account.user).count() >= _MOST_FACTORS:
            raise Conflict(f"An account has at most {_MOST_FACTORS} second factors. Remove one first.")
        store(account.user, kind, secret=secret, counter=counter)
        codes = [] if accounts.recovery_codes(account.user).exists() else _new_codes(account.user)
        SignIn.objects.filter(id=sign_in.id).update(with_factor=True)
        _done(account, sign_in, "added", kind)
    return codes


def remove(uid: str, *, sign_in: SignIn) -> None:
    with changing_account(sign_in.user.username) as account:
        _require_recent(sign_in)
        if (factor := accounts.factors(account.user).filter(uid=uid).first()) is None:
            raise NotFound("You have no such second factor.")
        factor.delete()
        if not accounts.factors(account.user).exists():
            for place in actors.for_user(account.user):
                if place.policy.settings.require_second_factor:
                    raise Conflict(
                        f"The tenant {place.tenant.name} requires a second factor. Add another first.",
                        code="last_factor",
                    )
            accounts.recovery_codes(account.user).delete()
            SignIn.objects.filter(id=sign_in.id).update(with_factor=False)
        _done(account, sign_in, "removed", factor.kind)


def renew_recovery_codes(*, sign_in: SignIn) -> list[str]:
    with changing_account(sign_in.user.username) as account:
        _require_recent(sign_in)
        if not accounts.factors(account.user).exists():
            raise Conflict("Recovery codes stand in for a second factor. Add one first.")
        accounts.recovery_codes(account.user).delete()
        codes = _new_codes(account.user)
        _done(account, sign_in, "renewed", AuthenticatorKind.RECOVERY_CODE)
    return codes


def use_recovery_code(user: User, code: str) -> None:
    with changing_account(user.username) as account:
        if (found := accounts.recovery_codes(account.user).filter(digest=_digest(code)).first()) is None:
            raise Invalid("That recovery code is wrong, or has been used.", code="wrong_code")
        authenticators.unseal(found)
        found.delete()
        account.record_authenticators(user.username, "used", factor=found.kind)


def take_all(account: AccountChange, actor_name: str) -> None:
    """The caller has made sure that the actor may."""
    if account.user.authenticators.exclude(kind=AuthenticatorKind.PROVIDER).delete()[0]:
        account.record_authenticators(actor_name, "reset")
    account.end_sign_ins()


def store(user: User, kind: str, *, secret: bytes = b"", digest: str = "", counter: int = 0) -> None:
    row = Authenticator(user=user, kind=kind, digest=digest, counter=counter, created_at=clock.now())
    authenticators.seal(row, secret)
    row.save()


def bare(code: str) -> str:
    """Without the spaces and hyphens that codes are shown and pasted with."""
    return re.sub(r"[\W_]", "", code).upper()


def _digest(code: str) -> str:
    return sha256(bare(code).encode()).hex()


def _new_codes(user: User) -> list[str]:
    drawn = [base64.b32encode(os.urandom(15)).decode().lower() for _ in range(RECOVERY_CODES)]
    for code in drawn:
        store(user, AuthenticatorKind.RECOVERY_CODE, digest=_digest(code))
    return ["-".join(re.findall("....", code)) for code in drawn]


def _require_recent(sign_in: SignIn) -> None:
    if not SignIn.objects.filter(id=sign_in.id).exists():  # ended while this waited for the lock
        raise Unauthenticated("Your sign-in has ended.")
    if not is_recent(sign_in):
        raise Forbidden("Sign in again before you change a second factor.", code="sign_in_again")


def _done(account: AccountChange, sign_in: SignIn, change: str, kind: str) -> None:
    account.record_authenticators(account.user.username, change, factor=str(kind))
    account.end_sign_ins(but=sign_in)
