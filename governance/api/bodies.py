"""A request's body is read whole or refused, and never taken for empty or shorter than it was sent.

Django reads no body that lacks a Content-Length, and the server ends a body that breaks off as if it were
complete. Either would turn an approval narrowed to one memory into an approval of everything.
"""

from django.http import HttpRequest

from governance import limits
from governance.errors import Malformed, Problem, TooLarge

_PIECE = 64 * limits.KIB


class LengthRequired(Problem):
    status, code = 411, "length_required"


def expect_json(request: HttpRequest) -> None:
    """The body is read when a route asks for it, which is after the token has been checked."""
    length = _length(request)
    if length is None and not request.META.get("wsgi.input_terminated"):  # reading on could block for ever
        raise LengthRequired("Send the body with a Content-Length.")
    if length is not None and length > limits.REQUEST:
        raise _too_large()
    if length != 0:
        request._stream = _Body(request, length)  # type: ignore[assignment]


def read_form(request: HttpRequest) -> None:
    """Unlike JSON, a part of a form looks whole, so it needs a length. Browsers always send one."""
    length = _length(request)
    if length is None:
        raise LengthRequired("Send the form with a Content-Length.")
    if 0 < length <= limits.REQUEST:  # a page has its own words for one that is too large
        _require_length(request.body, length)


def is_left_unread(request: HttpRequest) -> bool:
    return _length(request) != 0 and not hasattr(request, "_body")


class _Body:
    def __init__(self, request: HttpRequest, length: int | None) -> None:
        self._input, self._length = request.META["wsgi.input"], length

    def read(self, size: int = -1) -> bytes:
        """All of it at once, as `HttpRequest.body` wants it."""
        pieces, left = [], limits.REQUEST + 1 if self._length is None else self._length
        while left and (piece := self._input.read(min(left, _PIECE))):
            pieces.append(piece)
            left -= len(piece)
        if self._length is None and not left:
            raise _too_large()
        if self._length is None and not pieces:  # it may have broken off before its first byte
            raise LengthRequired("No body arrived. To send none, say `Content-Length: 0`.")
        body = b"".join(pieces)
        _require_length(body, self._length or 0)
        return body

    def close(self) -> None:
        """The server owns the input."""


def _length(request: HttpRequest) -> int | None:
    """None if only the end of the stream will tell."""
    if "HTTP_TRANSFER_ENCODING" in request.META:
        return None
    if (declared := request.META.get("CONTENT_LENGTH")) and str(declared).isdecimal():
        return int(declared)
    announces_bodies = request.META.get("SERVER_PROTOCOL", "HTTP/1").startswith("HTTP/1")
    return 0 if announces_bodies or request.method in ("GET", "HEAD", "OPTIONS") else None


def _require_length(body: bytes, length: int) -> None:
    if len(body) < length:
        raise Malformed(f"The body broke off after {len(body)} of {length} bytes.")


def _too_large() -> TooLarge:
    return TooLarge(f"The request is larger than the limit of {limits.REQUEST} bytes.")
