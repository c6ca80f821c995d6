"""Signing in through OpenID Connect. Authlib speaks the protocol: code flow, PKCE, state and nonce."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import cache, wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET

from governance.actions.accounts import provider as accounts
from governance.errors import Conflict, Forbidden
from review import sessions
from review.project import oidc
from review.views import second_factor

_TIMEOUT_SECONDS = 5
_NEXT = "after_provider"


def _with_provider(view: Callable[[HttpRequest, oidc.Provider], HttpResponse]) -> Callable[..., HttpResponse]:
    """Whatever goes wrong leads back to the sign-in page, where local accounts still work."""

    @require_GET
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        from authlib.common.errors import AuthlibBaseError  # here, as commands need not load them
        from joserfc.errors import JoseError
        from requests import RequestException

        if (provider := oidc.configured()) is None:
            raise Http404
        try:
            return view(request, provider)
        except (Forbidden, Conflict) as problem:
            message, cause = problem.message, problem.code
        except RequestException as error:
            message = "The provider cannot be reached. Try again, or sign in with a local account."
            cause = type(error).__name__
        except (AuthlibBaseError, JoseError) as error:
            message = "The provider did not sign you in, or its answer was not accepted. Try again."
            cause = f"{error.error!r:.40}"  # a code such as invalid_client; a visitor can choose it
        sessions.logger.warning("Signing in through the provider failed: %s", cause)
        messages.error(request, message)
        return redirect("sign-in")

    return guarded


@_with_provider
def leave(request: HttpRequest, provider: oidc.Provider) -> HttpResponse:
    """A link and no form, since the CSP lets no form lead to another site."""
    request.session[_NEXT] = request.GET.get("next", "/")
    asked = {"max_age": "0", "prompt": "login"} if request.user.is_authenticated else {}
    asked.setdefault("max_age", str(settings.SESSION_COOKIE_AGE))
    back = request.build_absolute_uri(reverse("sign-in-provider-done"))
    response: HttpResponse = _client(provider).authorize_redirect(request, back, **asked)
    return response


@_with_provider
def come_back(request: HttpRequest, provider: oidc.Provider) -> HttpResponse:
    client = _client(provider)
    token = client.authorize_access_token(request)
    if "id_token" not in token:  # with one, Authlib has put its checked claims under "userinfo"
        raise Forbidden("The provider sent no ID token.", code="no_id_token")
    claims = dict(token["userinfo"])
    if _groups(claims, provider.groups_claim) is None and client.server_metadata.get("userinfo_endpoint"):
        claims = dict(client.userinfo(token=token)) | claims
    if (groups := _groups(claims, provider.groups_claim)) is None:
        sessions.logger.warning("The provider sent no claim named %s.", provider.groups_claim)
    name = str(claims.get("preferred_username") or claims.get("email") or "")
    user = accounts.admit(provider.issuer, str(claims["sub"]), name, provider.roles_of(groups or ()))
    return second_factor.proceed(
        request,
        user,
        request.session.pop(_NEXT, "/"),
        with_factor="mfa" in (claims.get("amr") or ()),
        proved_at=datetime.fromtimestamp(claims["auth_time"], UTC) if claims.get("auth_time") else None,
    )


def _groups(claims: Mapping[str, Any], name: str) -> list[str] | None:
    """A claim's name may hold dots, as a URL does, or be a path, as `realm_access.roles` is."""
    found: Any = claims
    for part in [name] if name in claims else name.split("."):
        found = found.get(part) if isinstance(found, Mapping) else None
    if isinstance(found, str):
        return [found]
    return [each for each in found if isinstance(each, str)] if isinstance(found, list) else None


@cache
def _client(provider: oidc.Provider) -> Any:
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
