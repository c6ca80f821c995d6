"""Every failure as an RFC 9457 problem with a `code`."""

import json
import logging
from http import HTTPStatus
from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from governance import inputs
from governance.errors import Invalid, Problem, Unauthenticated, Unavailable

logger = logging.getLogger(__name__)


def install(api: NinjaAPI) -> None:
    def handle(request: HttpRequest, error: Any) -> HttpResponse:
        return respond(problem_of(error))

    for kind in (Exception, HttpError, ValidationError, AuthenticationError):
        api.add_exception_handler(kind, handle)


def problem_of(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, AuthenticationError):
        return Unauthenticated("Send a token as `Authorization: Bearer TOKEN`.")
    if isinstance(error, HttpError) and isinstance(error.__cause__, Problem):
        return error.__cause__
    if isinstance(error, ValidationError):
        return Invalid(inputs.describe(each | {"loc": _field(each["loc"])} for each in error.errors))
    logger.error("A request failed", exc_info=error)
    if isinstance(error, OperationalError | InterfaceError | OSError):
        cause = str(error).partition("\n")[0]
        return Unavailable(f"Storage cannot be used: {cause}", code="storage_unavailable")
    return Problem("The request failed on the server. Its log says where.")


def _field(location: tuple[Any, ...]) -> tuple[Any, ...]:
    """Without the leading "body" or "query", and the view's name for it."""
    return location[2:] if location[1:2] == location[:1] else location[1:] or location


def respond(problem: Problem, **more: Any) -> HttpResponse:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(problem.status).phrase,
        "status": problem.status,
        "code": problem.code,
        "detail": problem.message,
        **problem.details,
        **more,
    }
    response = HttpResponse(json.dumps(body), "application/problem+json", problem.status)
    if problem.status in (429, 503):
        response["Retry-After"] = problem.details.get("retry_after", 1)
    if problem.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response
