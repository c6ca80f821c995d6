"""The last step of every way of signing in: the second factor, for whoever has one."""

import ipaddress
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.debug import sensitive_post_parameters

from governance.actions.accounts import factors, totp
from governance.errors import Invalid, Throttled
from governance.models import AuthenticatorKind
from governance.queries import accounts
from review import access, sessions

WAITS = timedelta(minutes=5)
_WAITING, _CHALLENGE = "waiting", "challenge"


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=100,
        widget=forms.TextInput(
            {"autocomplete": "one-time-code", "autocapitalize": "none", "autofocus": True}
        ),
    )


def proceed(
    request: HttpRequest,
    user: User,
    to: str,
    *,
    with_factor: bool = False,
    proved_at: datetime | None = None,
    grant: str | None = None,
) -> HttpResponse:
    """After a password, a link or the provider. Nobody is signed in until their factor is shown."""
    if not accounts.factors(user).exists():
        return _finish(request, user, to, with_factor=with_factor, proved_at=proved_at, grant=grant)
    request.session.cycle_key()
    request.session[_WAITING] = {
        "user": user.pk,
        "password": user.get_session_auth_hash(),
        "until": (timezone.now() + WAITS).timestamp(),
        "to": to,
        "grant": grant,
    }
    return redirect("sign-in-factor")


@sensitive_post_parameters()
def ask(request: HttpRequest) -> HttpResponse:
    from governance.actions.accounts import passkeys  # here, as commands need not load fido2

    if (user := _waiting(request)) is None:
        messages.warning(request, "That sign-in has expired. Start again.")
        return redirect("sign-in")
    form, problem = CodeForm(request.POST if "code" in request.POST else None), None
    try:
        if "passkey" in request.POST:
            passkeys.use(user, request.POST["passkey"], take_challenge(request), origin(request))
        elif form.is_valid():
            is_long = len(factors.bare(form.cleaned_data["code"])) > factors.RECOVERY_CODE_LENGTH // 2
            (factors.use_recovery_code if is_long else totp.use)(user, form.cleaned_data["code"])
            if is_long:
                left = accounts.recovery_codes(user).count()
                messages.warning(
                    request, f"Recovery codes left: {left}. Replace a lost factor under Account."
                )
        if "passkey" in request.POST or form.is_valid():
            waiting = request.session[_WAITING]
            return _finish(request, user, waiting["to"], with_factor=True, grant=waiting["grant"])
    except (Invalid, Throttled) as refusal:
        problem, form = refusal, CodeForm()
        sessions.logger.info("A second factor for %s was refused.", user.username)
    kinds = {each.kind for each in accounts.factors(user)}
    context: dict[str, Any] = {"form": form, "problem": problem, "has_app": AuthenticatorKind.TOTP in kinds}
    if AuthenticatorKind.PASSKEY in kinds and passkeys_work(request):
        context["options"] = offer_challenge(request, *passkeys.begin_using(user, origin(request)))
    return render(request, "accounts/second_factor.html", context, status=problem.status if problem else 200)


def origin(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"


def passkeys_work(request: HttpRequest) -> bool:
    """Browsers bind them to a host's name, and offer them only over HTTPS or on localhost."""
    host = split_domain_port(request.get_host())[0]
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return request.is_secure() or host == "localhost"
    return False


def offer_challenge(request: HttpRequest, options: dict[str, Any], state: Any) -> dict[str, Any]:
    request.session[_CHALLENGE] = state
    return options


def take_challenge(request: HttpRequest) -> Any:
    return request.session.pop(_CHALLENGE, None)


def _waiting(request: HttpRequest) -> User | None:
    waiting = request.session.get(_WAITING)
    if not waiting or waiting["until"] < timezone.now().timestamp():
        return None
    user = User.objects.filter(pk=waiting["user"], memberships__isnull=False).first()
    return user if user and constant_time_compare(user.get_session_auth_hash(), waiting["password"]) else None


def _finish(request: HttpRequest, user: User, to: str, **proof: Any) -> HttpResponse:
    again = request.user == user  # they stay in the tenant that they were in
    request.session.pop(_WAITING, None)
    sessions.start(request, user, **proof)
    if not again:
        access.arrive(request, user)
    is_ours = to.startswith("/") and url_has_allowed_host_and_scheme(to, None)
    return redirect(to if is_ours else "/")
