"""One-time links with which a user chooses a password. Setting one ends the link, and so does a reset."""

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from governance import home

_ADDRESS_FILE = "address"


def password_link(user: User, address: str | None = None) -> str:
    parts = {
        "uidb64": urlsafe_base64_encode(b"%d" % user.pk),
        "token": default_token_generator.make_token(user),
    }
    return f"{address or settings.PUBLIC_URL}{reverse('set-password', kwargs=parts)}"


def note_address() -> None:
    """For commands that run beside a server which has no MEMDOCKET_PUBLIC_URL."""
    with home.lock(_ADDRESS_FILE):
        home.write_private(home.folder() / _ADDRESS_FILE, settings.PUBLIC_URL)


def served_address() -> str | None:
    noted = home.folder() / _ADDRESS_FILE
    return None if home.setting("MEMDOCKET_PUBLIC_URL") or not noted.exists() else noted.read_text("utf-8")
