"""Keeps what people type out of URLs, which reach a browser's history and a proxy's logs.

Such parameters travel as one, `v`, encrypted under the master secret and a cookie that only that browser
has. So Back, reload, bookmarks and paging work, while no log can be read later, even with every key of the
server. `request.GET` holds only the sealed form, so links that are built from it are safe; `asked` opens it.
"""

import base64
import json
import secrets
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import reverse
from django.utils.crypto import salted_hmac

from governance.actions import reads

Handler = Callable[[HttpRequest], HttpResponse]

SEALED = "v"
PRIVATE = frozenset({"q", "key", "subject", "scope", "tags", "category", "metadata", "actor", "name"})
COOKIE = f"{settings.COOKIE_PREFIX}memdocket_links"
_COOKIE_SECONDS = 30 * 86_400
_BLOCK = 48  # so that a link's length says little about a name's
_browser: ContextVar[str] = ContextVar("browser")


def _cipher() -> AESSIV:
    return AESSIV(salted_hmac("addresses", _browser.get(), algorithm="sha512").digest())


def seal(values: Mapping[str, str]) -> str:
    plain = json.dumps(values, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode()
    sealed = _cipher().encrypt(plain + b" " * (-len(plain) % _BLOCK), None)
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")


def unseal(sealed: str) -> dict[str, str] | None:
    try:
        values: dict[str, str] = json.loads(_cipher().decrypt(base64.urlsafe_b64decode(f"{sealed}=="), None))
    except (InvalidTag, ValueError):
        return None
    return values


def query(given: Mapping[str, Any], private: Callable[[str], bool] = PRIVATE.__contains__) -> dict[str, Any]:
    """The parameters for a URL or a GET form: none that is empty, and the private ones sealed."""
    hidden = {name: str(value) for name, value in given.items() if value and private(name)}
    shown = {name: value for name, value in given.items() if value and name not in hidden}
    return shown | {SEALED: seal(hidden)} if hidden else shown


def link(url_name: str, /, *path: str, **given: Any) -> str:
    return reverse(url_name, args=path, query=query(given))


def asked(request: HttpRequest) -> QueryDict:
    """The request's parameters, with the sealed ones opened. A page that has any is recorded as a search."""
    found = request.GET.copy()
    if values := unseal(found.pop(SEALED, [""])[-1]):
        found.update(values)
        reads.note_search()
    return found


def keep_private(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        known = request.COOKIES.get(COOKIE)
        token = _browser.set(browser := known or secrets.token_urlsafe(32))
        try:
            _seal_request(request)
            response = get_response(request)
        finally:
            _browser.reset(token)
        if not known:
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(
                COOKIE, browser, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax"
            )
        return response

    return middleware


def _seal_request(request: HttpRequest) -> None:
    """An address that was typed by hand is answered, and its text goes into no link or redirect."""
    if SEALED not in request.GET and PRIVATE.isdisjoint(request.GET):
        return
    rest = request.GET.copy()
    values = unseal(rest.pop(SEALED)[-1]) if SEALED in rest else {}
    if values is None:
        messages.warning(
            request, "This link’s search was made in another browser or long ago, so it is left out."
        )
    values = (values or {}) | {name: rest.pop(name)[-1] for name in PRIVATE.intersection(rest)}
    rest.update(query(values, lambda name: True))
    request.META["QUERY_STRING"] = rest.urlencode()
    request.GET = QueryDict(rest.urlencode())
