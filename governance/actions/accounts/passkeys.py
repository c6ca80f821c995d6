"""Passkeys and security keys as a second factor. Yubico's fido2 speaks WebAuthn.

`origin` is the console's address as the browser has it. `state` is a challenge, which the caller keeps
in the session and hands in at most once.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.utils import timezone
from fido2.server import Fido2Server, reject_cross_origin
from fido2.webauthn import (
    AttestedCredentialData,
    AuthenticationResponse,
    PublicKeyCredentialRpEntity,
    PublicKeyCredentialUserEntity,
    UserVerificationRequirement,
)

from governance.actions.accounts import factors
from governance.errors import Invalid
from governance.models import Authenticator, AuthenticatorKind, SignIn
from governance.proofs.sealing import sha256
from governance.storage import authenticators, transactions

Challenge = tuple[dict[str, Any], Any]  # options for the browser, and the state


def begin_adding(user: User, origin: str) -> Challenge:
    name = user.username
    options, state = _server(origin).register_begin(
        PublicKeyCredentialUserEntity(name=name, id=sha256(name.encode()), display_name=name),
        credentials=[key for key, _ in _stored(user)],
        user_verification=UserVerificationRequirement.PREFERRED,
    )
    return dict(options)["publicKey"], state


def add(answer: str, state: Any, origin: str, *, sign_in: SignIn) -> list[str]:
    with _refusing():
        made = _server(origin).register_complete(state, json.loads(answer))
    assert made.credential_data
    return factors.add(AuthenticatorKind.PASSKEY, bytes(made.credential_data), made.counter, sign_in=sign_in)


def begin_using(user: User, origin: str) -> Challenge:
    options, state = _server(origin).authenticate_begin(
        [key for key, _ in _stored(user)], user_verification=UserVerificationRequirement.PREFERRED
    )
    return dict(options)["publicKey"], state


def use(user: User, answer: str, state: Any, origin: str) -> None:
    stored = _stored(user)
    with _refusing():
        response = AuthenticationResponse.from_dict(json.loads(answer))
        used = _server(origin).authenticate_complete(state, [key for key, _ in stored], response)
    row = next(row for key, row in stored if key.credential_id == used.credential_id)
    count = response.response.authenticator_data.counter
    # A count that does not rise gives a copied key away. Synced passkeys always say 0.
    behind = Authenticator.objects.filter(id=row.id, counter__lt=count or 1)
    with transactions.writing():
        if not behind.update(counter=count, used_at=timezone.now()):
            raise Invalid("That passkey has been removed or copied. Use another way.", code="wrong_passkey")


def _server(origin: str) -> Fido2Server:
    site = PublicKeyCredentialRpEntity(name="Memdocket", id=urlsplit(origin).hostname)
    return Fido2Server(
        site, verify_origin=lambda given: given == origin, verify_top_origin=reject_cross_origin
    )


def _stored(user: User) -> list[tuple[AttestedCredentialData, Authenticator]]:
    rows = user.authenticators.filter(kind=AuthenticatorKind.PASSKEY)
    return [(AttestedCredentialData(authenticators.unseal(row)), row) for row in rows]


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):  # as fido2 parses
        raise Invalid("That passkey was not accepted. Try again.", code="wrong_passkey") from None
