"""What the OpenID Connect provider says of a person: at sign-in, and again while their session lasts."""

import base64
import json
import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac

from governance.actions.accounts import provider as accounts
from governance.actions.accounts import sign_ins
from governance.errors import Forbidden
from governance.models import SignIn
from governance.proofs.sealing import Sealer
from review.project import oidc

logger = logging.getLogger("review.sign_in")

Claims = dict[str, Any]
_TIMEOUT_SECONDS = 5
_COMPARED = ("iss", "sub", "aud", "auth_time", "nonce")  # with a refreshed ID token's
_PLACE = "provider grant"


def with_groups(provider: oidc.Provider, token: Mapping[str, Any], claims: Claims) -> Claims:
    """An ID token's claims, and the UserInfo endpoint's if they hold no groups."""
    asked = client(provider)
    if groups(provider, claims) is not None or not asked.server_metadata.get("userinfo_endpoint"):
        return claims
    more = dict(asked.userinfo(token=token))
    if more.get("sub") != claims["sub"]:
        raise Forbidden("The provider answered about someone else.", code="other_subject")
    return more | claims


def admit(provider: oidc.Provider, claims: Claims) -> User:
    name = str(claims.get("preferred_username") or claims.get("email") or "")
    roles = provider.roles_of(groups(provider, claims) or ())
    return accounts.admit(provider.issuer, str(claims["sub"]), name, roles)


def seal_grant(refresh_token: str | None, claims: Claims) -> str:
    if not refresh_token:
        return ""
    kept = json.dumps([refresh_token, {name: claims[name] for name in _COMPARED if name in claims}])
    return base64.b64encode(_sealer().seal(kept.encode(), _PLACE)).decode()


def ask_again(sign_in: SignIn) -> None:
    """Roles follow the answer, and a refusal ends the session. An outage changes nothing."""
    from authlib.common.errors import AuthlibBaseError  # here, as commands need not load them
    from joserfc.errors import JoseError
    from requests import RequestException

    try:
        sign_ins.note_vouched(sign_in, _refresh(sign_in.sealed_grant))
    except RequestException as error:
        logger.warning("The provider could not be asked again: %s", type(error).__name__)
    except (AuthlibBaseError, JoseError, Forbidden):
        logger.info("The provider no longer vouches for %s.", sign_in.user.username)
        sign_ins.end(sign_in.uid)


def _refresh(grant: str) -> str:
    refresh_token, first = json.loads(_sealer().open(base64.b64decode(grant), _PLACE))
    if (provider := oidc.configured()) is None or provider.issuer != first["iss"]:
        raise Forbidden("That provider is no longer in use.")
    token = client(provider).fetch_access_token(grant_type="refresh_token", refresh_token=refresh_token)
    claims = with_groups(
        provider, token, dict(client(provider).parse_refreshed_id_token(token, first) or first)
    )
    if groups(provider, claims) is None:  # perhaps only a refresh leaves them out, so a sign-in must tell
        raise Forbidden("The provider named no groups.")
    admit(provider, claims)
    return seal_grant(token.get("refresh_token") or refresh_token, first)


def _sealer() -> Sealer:
    """Under the sessions' key, so it ends with them when the master secret changes."""
    return Sealer(salted_hmac(_PLACE, "", algorithm="sha256").digest())


def groups(provider: oidc.Provider, claims: Claims) -> list[str] | None:
    """A claim's name may hold dots, as a URL does, or be a path, as `realm_access.roles` is."""
    name = provider.groups_claim
    found: Any = claims
    for part in [name] if name in claims else name.split("."):
        found = found.get(part) if isinstance(found, Mapping) else None
    if isinstance(found, str):
        return [found]
    return [each for each in found if isinstance(each, str)] if isinstance(found, list) else None


@cache
def client(provider: oidc.Provider) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        issuer=provider.issuer,
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": provider.scopes,
            "code_challenge_method": "S256",
            "default_timeout": _TIMEOUT_SECONDS,
        },
    )
