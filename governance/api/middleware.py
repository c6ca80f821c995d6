"""The API's short way through Django: it has no use for sessions, cookies or static files."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

from governance import limits
from governance.api.problems import respond
from governance.errors import NotFound, Problem, TooLarge

View = Callable[[HttpRequest], HttpResponse]


class _NotAllowed(Problem):
    status, code = 405, "method_not_allowed"


class _LengthRequired(Problem):
    status, code = 411, "length_required"


def serve_api(console: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(("/api/", "/healthz", "/readyz")):
            return console(request)
        response = _answer(request)
        response["Cache-Control"] = "no-store"
        response["X-Content-Type-Options"] = "nosniff"
        if request.META.get("CONTENT_LENGTH", "0") not in ("", "0") and not request._read_started:  # type: ignore[attr-defined]
            response["Connection"] = "close"  # the server may drop it, and the client must not reuse it
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def _answer(request: HttpRequest) -> HttpResponse:
    length = request.META.get("CONTENT_LENGTH") or ""
    if not length and "HTTP_TRANSFER_ENCODING" in request.META:
        return respond(_LengthRequired("Send the body with a Content-Length."))
    if length.isdigit() and int(length) > limits.REQUEST:
        return respond(TooLarge(f"The request is larger than the limit of {limits.REQUEST} bytes."))
    try:
        match = resolve(request.path_info, "governance.api.urls")
    except Resolver404:
        match = None
    if match is None or match.url_name == "api-root":
        return respond(NotFound("There is no such route. /api/v1/openapi.json lists them."))
    response: HttpResponse = match.func(request, **match.kwargs)
    if response.status_code != 405:
        return response
    refusal = respond(_NotAllowed(f"This route takes {response['Allow']}."))
    refusal["Allow"] = response["Allow"]
    return refusal
