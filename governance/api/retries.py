"""`Idempotency-Key`: a request that is sent again is answered again, and carried out once."""

import json
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.http import HttpRequest, HttpResponse

from governance.actions.once import AlreadySent, once
from governance.api import problems
from governance.errors import Conflict, Invalid
from governance.proofs import sealing
from governance.queries import changes

_LONGEST_KEY = 255
# By the view's name. Writes note their own verdicts (actions/write/retries.py), and a recall changes nothing.
_LEFT_ALONE = frozenset({"propose", "propose_many", "recall_memories"})


def identity(request: HttpRequest) -> bytes | None:
    """What all copies of a request share. It seals their answer: the server keeps no token to rebuild it."""
    if request.method != "POST" or (key := request.headers.get("Idempotency-Key")) is None:
        return None
    if not 0 < len(key) <= _LONGEST_KEY:
        raise Invalid(f"Idempotency-Key: must have 1 to {_LONGEST_KEY} characters")
    head = json.dumps([request.headers.get("Authorization"), key, request.path_info])
    return sealing.sha256(head.encode() + request.body)


def answered_once(view: Callable[..., Any]) -> Callable[..., Any]:
    if view.__name__ in _LEFT_ALONE:
        return view

    @wraps(view)
    def view_once(request: HttpRequest, **arguments: Any) -> Any:
        actor = getattr(request, "auth", None)
        if not (actor and (sent := identity(request))):
            return view(request, **arguments)
        tenant = actor.tenant.id
        position = changes.position(tenant)

        def answer() -> HttpResponse:
            try:
                response: HttpResponse = view(request, **arguments)
            except AlreadySent:
                raise
            except Exception as error:  # a refusal may follow a change, and then is its answer
                return problems.respond(problems.problem_of(error))
            return response

        def pack(response: HttpResponse) -> bytes:
            erases = "/erasures" in request.path_info  # its own erasure must not hide its certificate
            return _pack(response, changes.position(tenant) if erases else position)

        return once(sent, answer, pack, partial(_unpack, tenant))

    return view_once


def _already_sent(cause: str) -> HttpResponse:
    message = f"This request was carried out before, so nothing was done again. {cause}"
    return problems.respond(Conflict(message, code="already_sent"))


def _pack(response: HttpResponse, position: int) -> bytes:
    if "Retry-After" in response:  # to wait for another answer would be in vain
        response = _already_sent(f"It ended so: {json.loads(response.content)['detail']}")
    head = [position, response.status_code, response["Content-Type"]]
    return json.dumps(head).encode() + b"\n" + response.content


def _unpack(tenant: int, packed: bytes) -> HttpResponse:
    head, _, content = packed.partition(b"\n")
    position, status, content_type = json.loads(head)
    if changes.has_erased(tenant, since=position):
        return _already_sent("Its answer is withheld, since an erasure has followed.")
    return HttpResponse(content, content_type, status)
