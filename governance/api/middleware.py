"""The API's short way through Django: it has no use for sessions, cookies or static files."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

from governance.actions import clock_steps, rotate_secret
from governance.api import bodies
from governance.api.problems import respond
from governance.errors import NotFound, Problem

View = Callable[[HttpRequest], HttpResponse]


class _NotAllowed(Problem):
    status, code = 405, "method_not_allowed"


def serve_api(console: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith(("/api/", "/healthz", "/readyz")):
            return _page(console, request)
        response = _answer(request)
        response["Cache-Control"] = "no-store"
        response["X-Content-Type-Options"] = "nosniff"
        response["Content-Security-Policy"] = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
        if settings.SECURE_HSTS_SECONDS and request.is_secure():
            response["Strict-Transport-Security"] = f"max-age={settings.SECURE_HSTS_SECONDS}"
        if bodies.is_left_unread(request):
            response["Connection"] = "close"  # the server may drop it, and the client must not reuse it
        if not response.streaming:
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def _page(console: View, request: HttpRequest) -> HttpResponse:
    try:
        bodies.read_form(request)
        if not request.path_info.startswith(settings.STATIC_URL):
            rotate_secret.follow()
    except Problem as problem:
        return respond(problem)
    clock_steps.settle()
    return console(request)


def _answer(request: HttpRequest) -> HttpResponse:
    try:
        bodies.expect_json(request)
    except Problem as problem:
        return respond(problem)
    try:
        match = resolve(request.path_info, "governance.api.urls")
    except Resolver404:
        match = None
    if match is None or match.url_name == "api-root":
        return respond(NotFound("There is no such route. /api/v1/openapi.json lists them."))
    request.resolver_match = match
    response: HttpResponse = match.func(request, **match.kwargs)
    if response.status_code != 405:
        return response
    refusal = respond(_NotAllowed(f"This route takes {response['Allow']}."))
    refusal["Allow"] = response["Allow"]
    return refusal
