"""How long a session lasts, and what is known of how it began."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from axes.helpers import get_client_ip_address
from django.conf import settings
from django.contrib import auth
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from governance.actions.accounts import sign_ins
from governance.models import SignIn
from governance.queries import accounts
from review import identity_provider

logger = logging.getLogger("review.sign_in")

IDLE = timedelta(minutes=30)
_UID, _PROOF = "sign_in", "proof"
_SEEN_COOKIE = f"{settings.COOKIE_PREFIX}memdocket_seen"  # signed and dated, so that a read needs no write


def current(request: HttpRequest) -> SignIn:
    """For a view behind `access.console`."""
    sign_in: SignIn = vars(request)[_UID]
    return sign_in


def start(request: HttpRequest, user: User, **proof: Any) -> None:
    """`proof` is `with_factor`, `proved_at` and `grant`."""
    if uid := request.session.get(_UID):
        sign_ins.end(uid)
    request.session.cycle_key()  # Django keeps the key when the same user signs in again
    vars(request)[_PROOF] = proof
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")


@receiver(auth.user_logged_in)
def _note(request: HttpRequest, user: User, **signal: Any) -> None:
    proof = {"with_factor": False, "proved_at": None} | vars(request).get(_PROOF, {})
    request.session[_UID] = sign_ins.start(user, address=get_client_ip_address(request) or "", **proof).uid
    logger.info("%s signed in%s.", user.username, " with a second factor" if proof["with_factor"] else "")


@receiver(auth.user_logged_out)
def _forget(request: HttpRequest, **signal: Any) -> None:
    if uid := request.session.get(_UID):
        sign_ins.end(uid)


@receiver(auth.user_login_failed)
def _note_failure(credentials: dict[str, Any], **signal: Any) -> None:
    """What was typed as the name may be a password."""
    name = credentials.get("username", "")
    logger.info(
        "A password for %s was refused.", name if User.objects.filter(username=name) else "no known user"
    )


def hashed_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """What wrong passwords are counted under."""
    name = (credentials or request.POST).get("username") or ""
    return salted_hmac("lockout", name, algorithm="sha256").hexdigest()


def limit(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Ends a session that is too old, has been idle, or was ended from elsewhere."""

    def middleware(request: HttpRequest) -> HttpResponse:
        sign_in = _live(request) if request.user.is_authenticated else None
        if sign_in:
            vars(request)[_UID] = sign_in
        elif request.user.is_authenticated:
            auth.logout(request)
        response = get_response(request)
        if sign_in and _is_a_persons_doing(request):
            secure = settings.SESSION_COOKIE_SECURE
            response.set_signed_cookie(
                _SEEN_COOKIE, sign_in.uid, httponly=True, secure=secure, samesite="Lax"
            )
        return response

    return middleware


def _live(request: HttpRequest) -> SignIn | None:
    rows = accounts.live_sign_ins().filter(uid=request.session.get(_UID, ""), user=request.user.pk)
    found = rows.first()
    seen = request.get_signed_cookie(_SEEN_COOKIE, None, max_age=IDLE)
    if not found or (seen != found.uid and timezone.now() - found.started_at >= IDLE):
        return None
    if sign_ins.take_turn_to_ask(found):
        identity_provider.ask_again(found)
        found = rows.first()
    return found if found and accounts.is_still_vouched_for(found) else None


def _is_a_persons_doing(request: HttpRequest) -> bool:
    """Open pages poll, and would keep a session alive at an empty desk."""
    return "HX-Request" not in request.headers or "HX-Boosted" in request.headers
