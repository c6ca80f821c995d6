"""Mistakes in the environment, named before Django's settings would fail on them with a traceback."""

import os
from urllib.parse import urlsplit

from governance import home
from governance.errors import Invalid

_DATABASE = ("postgresql", "postgres", "sqlite"), "postgresql://USER:PASSWORD@HOST/NAME"
_ADDRESSES = {
    "DATABASE_URL": _DATABASE,
    "MEMDOCKET_KEYRING_URL": _DATABASE,
    "MEMDOCKET_PUBLIC_URL": (("https", "http"), "https://memdocket.example.com"),
}


def check() -> None:
    if home.folder().is_file():
        raise Invalid(f"MEMDOCKET_HOME must name a folder, and {home.folder()} is a file.")
    _value(home.SECRET_VARIABLE)
    for name, (schemes, example) in _ADDRESSES.items():
        if (url := _value(name)) and not _is_address(url, schemes):
            # The value is not shown, since it may hold a password.
            raise Invalid(f"{name} must look like {example}, with special characters percent-encoded.")


def _value(name: str) -> str | None:
    try:
        return home.setting(name)
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "It is not UTF-8 text"
        raise Invalid(f"{name}_FILE: {os.environ[f'{name}_FILE']}: {cause}") from None


def _is_address(url: str, schemes: tuple[str, ...]) -> bool:
    try:
        parts = urlsplit(url)
        return url.startswith(tuple(f"{scheme}://" for scheme in schemes)) and parts.port != 0
    except ValueError:
        return False
