"""One-time links with which a user chooses a password. Setting one ends the link."""

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode


def password_link(user: User) -> str:
    parts = {
        "uidb64": urlsafe_base64_encode(b"%d" % user.pk),
        "token": default_token_generator.make_token(user),
    }
    return f"{settings.PUBLIC_URL}{reverse('set-password', kwargs=parts)}"
