"""Signing in through OpenID Connect. Authlib speaks the protocol: code flow, PKCE, state and nonce."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET

from governance.errors import Conflict, Forbidden
from review import identity_provider, sessions
from review.project import oidc
from review.views import second_factor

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
    response: HttpResponse = identity_provider.client(provider).authorize_redirect(request, back, **asked)
    return response


@_with_provider
def come_back(request: HttpRequest, provider: oidc.Provider) -> HttpResponse:
    token = identity_provider.client(provider).authorize_access_token(request)
    if "id_token" not in token:  # with one, Authlib has put its checked claims under "userinfo"
        raise Forbidden("The provider sent no ID token.", code="no_id_token")
    claims = identity_provider.with_groups(provider, token, dict(token["userinfo"]))
    if identity_provider.groups(provider, claims) is None:
        sessions.logger.warning("The provider sent no claim named %s.", provider.groups_claim)
    return second_factor.proceed(
        request,
        identity_provider.admit(provider, claims),
        request.session.pop(_NEXT, "/"),
        with_factor="mfa" in (claims.get("amr") or ()),
        proved_at=datetime.fromtimestamp(claims["auth_time"], UTC) if claims.get("auth_time") else None,
        grant=identity_provider.seal_grant(token.get("refresh_token"), claims),
    )
