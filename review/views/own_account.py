"""A user's own second factors and sessions."""

import base64
from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from governance.actions.accounts import factors, sign_ins, totp
from governance.errors import Conflict, Invalid
from governance.models import AuthenticatorKind, SignIn
from governance.queries import accounts
from governance.queries.actors import STAFF, Actor
from review import access, sessions
from review.oversight.common import posted, refusals_on
from review.views import second_factor

_QUIET_ZONE = 4  # modules around a QR code


class AppForm(second_factor.CodeForm):
    """The secret waits in the page, and is stored only once a code has shown that the app has it."""

    secret = forms.RegexField(r"^[A-Z2-7]{32}$", widget=forms.HiddenInput)


def _after_signing_in_again(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, actor: Actor, **path: Any) -> HttpResponse:
        if factors.is_recent(sign_in := sessions.current(request)):
            return view(request, actor, sign_in, **path)
        messages.warning(request, "Sign in again first. Nothing was changed.")
        back = request.path if request.method == "GET" else reverse("account")
        return redirect(reverse("sign-in", query={"next": back}))

    return guarded


@access.console(without_factor=True)
def show(request: HttpRequest, actor: Actor) -> HttpResponse:
    sign_in = sessions.current(request)
    held = list(accounts.factors(sign_in.user))
    context = {
        "factors": held,
        "has_app": any(each.kind == AuthenticatorKind.TOTP for each in held),
        "codes_left": accounts.recovery_codes(sign_in.user).count(),
        "from_provider": accounts.is_from_provider(sign_in.user),
        "passkeys_work": second_factor.passkeys_work(request),
        "sign_ins": accounts.live_sign_ins().filter(user=sign_in.user),
        "here": sign_in,
    }
    template = "factor_required" if access.lacks_factor(request, actor) else "account"
    return render(request, f"accounts/{template}.html", context)


@sensitive_post_parameters()
@access.console(post=STAFF, without_factor=True)
@_after_signing_in_again
def add_app(request: HttpRequest, actor: Actor, sign_in: SignIn) -> HttpResponse:
    form = AppForm(posted(request), initial={"secret": base64.b32encode(totp.new_secret()).decode()})
    if form.has_error("secret"):
        raise Invalid("The form has lost its key. Start again from your account's page.")
    secret = base64.b32decode(written := form["secret"].value().strip())
    if form.is_valid():
        with refusals_on(form):
            return _added(request, totp.add(secret, form.cleaned_data["code"], sign_in=sign_in))
    context = {"form": form, "key": written, "qr": _qr_code(totp.address(secret, sign_in.user))}
    return render(request, "accounts/add_app.html", context, status=422 if form.errors else 200)


@access.console(post=STAFF, without_factor=True)
@_after_signing_in_again
def add_passkey(request: HttpRequest, actor: Actor, sign_in: SignIn) -> HttpResponse:
    from governance.actions.accounts import passkeys  # here, as commands need not load fido2

    if not second_factor.passkeys_work(request):
        raise Conflict("Passkeys need a host name with HTTPS, or the address localhost.")
    origin, problem = second_factor.origin(request), None
    if request.method == "POST":
        answer, state = request.POST.get("passkey", ""), second_factor.take_challenge(request)
        try:
            return _added(request, passkeys.add(answer, state, origin, sign_in=sign_in))
        except Invalid as refusal:
            problem = refusal
    options = second_factor.offer_challenge(request, *passkeys.begin_adding(sign_in.user, origin))
    context = {"options": options, "problem": problem}
    return render(request, "accounts/add_passkey.html", context, status=422 if problem else 200)


@access.console(get=(), post=STAFF)
@_after_signing_in_again
def remove_factor(request: HttpRequest, actor: Actor, sign_in: SignIn, uid: str) -> HttpResponse:
    factors.remove(uid, sign_in=sign_in)
    return _done(request, "The factor is removed, and you are signed out everywhere else.")


@access.console(get=(), post=STAFF)
@_after_signing_in_again
def renew_codes(request: HttpRequest, actor: Actor, sign_in: SignIn) -> HttpResponse:
    return _added(request, factors.renew_recovery_codes(sign_in=sign_in))


@access.console(get=(), post=STAFF)
@_after_signing_in_again
def sign_out_elsewhere(request: HttpRequest, actor: Actor, sign_in: SignIn) -> HttpResponse:
    sign_ins.end_others(sign_in)
    return _done(request, "You are signed out everywhere else.")


def _added(request: HttpRequest, codes: list[str]) -> HttpResponse:
    if codes:
        return render(request, "accounts/recovery_codes.html", {"codes": "\n".join(codes)})
    return _done(request, "The factor is added, and you are signed out everywhere else.")


def _done(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("account")


def _qr_code(text: str) -> dict[str, Any]:
    """As an SVG path: the CSP allows no image from a data URL."""
    import qrcode

    code = qrcode.QRCode(border=_QUIET_ZONE)
    code.add_data(text)
    rows = code.get_matrix()
    dark = (f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows) for x, is_dark in enumerate(row) if is_dark)
    return {"size": len(rows), "path": "".join(dark)}
