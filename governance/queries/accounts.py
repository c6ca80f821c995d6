"""How a console user can sign in, and where they are signed in."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from governance.models import Authenticator, AuthenticatorKind, SignIn

FACTORS = (AuthenticatorKind.TOTP, AuthenticatorKind.PASSKEY)
_UNVOUCHED = timedelta(hours=1)  # that a session outlasts the provider's last word


def factors(user: User) -> QuerySet[Authenticator]:
    """Recovery codes only stand in for these."""
    return user.authenticators.filter(kind__in=FACTORS).order_by("created_at", "id")


def recovery_codes(user: User) -> QuerySet[Authenticator]:
    return user.authenticators.filter(kind=AuthenticatorKind.RECOVERY_CODE)


def is_from_provider(user: User) -> bool:
    return user.authenticators.filter(kind=AuthenticatorKind.PROVIDER).exists()


def can_sign_in(user: User) -> bool:
    return user.has_usable_password() or is_from_provider(user)


def is_still_vouched_for(sign_in: SignIn) -> bool:
    return sign_in.vouched_at is None or timezone.now() - sign_in.vouched_at < _UNVOUCHED


def live_sign_ins() -> QuerySet[SignIn]:
    """Activity does not extend one."""
    since = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    return SignIn.objects.filter(started_at__gt=since).order_by("-started_at", "-id")
