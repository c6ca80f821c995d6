"""A log line for each kind of request that is turned away for who sent it, so that probing can be seen."""

import logging
from collections.abc import Callable
from functools import lru_cache
from time import monotonic

from django.http import HttpRequest, HttpResponseBase

logger = logging.getLogger(__name__)
Handler = Callable[[HttpRequest], HttpResponseBase]


def log_refusals(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code in (401, 403, 429) and (match := request.resolver_match):
            _log_once(int(monotonic() // 60), response.status_code, match.route, _caller(request))
        return response

    return middleware


def _caller(request: HttpRequest) -> str:
    if actor := getattr(request, "auth", None):
        return f"token {actor.token.uid} of {actor.tenant.name}/{actor.name}"
    user = getattr(request, "user", None)
    return f"user {user.username}" if user and user.is_authenticated else "an unidentified caller"


@lru_cache(maxsize=4096)  # once a minute, or anyone could fill the disk
def _log_once(minute: int, status: int, route: str, caller: str) -> None:
    logger.info("Answered %d on /%s to %s.", status, route, caller)
