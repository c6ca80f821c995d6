"""Mistakes in the environment, named before Django's settings would fail on them with a traceback."""

import os
from urllib.parse import urlsplit

from governance import home, master_secret
from governance.errors import Invalid
from review.project import databases, oidc

_DATABASE_EXAMPLE = "postgresql://USER:PASSWORD@HOST/NAME"


def check() -> None:
    if home.folder().is_file():
        raise Invalid(f"MEMDOCKET_HOME must name a folder, and {home.folder()} is a file.")
    for variable in (master_secret.VARIABLE, master_secret.NEW_VARIABLE):
        master_secret.set_by(variable)
    _value(master_secret.VARIABLE)
    for name in oidc.VARIABLES:
        _value(name)
    oidc.configured()
    for name, is_valid, example in (
        ("DATABASE_URL", _is_database, _DATABASE_EXAMPLE),
        ("MEMDOCKET_KEYRING_URL", _is_database, _DATABASE_EXAMPLE),
        ("MEMDOCKET_PUBLIC_URL", _is_site, "https://memdocket.example.com"),
    ):
        if (url := _value(name)) and not is_valid(url):
            # The value is not shown, since it may hold a password.
            raise Invalid(f"{name} must look like {example}, with special characters percent-encoded.")


def _value(name: str) -> str | None:
    try:
        return home.setting(name)
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8 text"
        raise Invalid(f"{name}_FILE: {os.environ[f'{name}_FILE']}: {cause}") from None


def _is_database(url: str) -> bool:
    try:
        return bool(databases.at(url))
    except ValueError:
        return False


def _is_site(url: str) -> bool:
    try:
        return url.startswith(("https://", "http://")) and urlsplit(url).port != 0
    except ValueError:
        return False
