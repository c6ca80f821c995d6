"""A reload repeats nothing, on any form that has `{% csrf_token %}` and a view behind `access.console`.

Django masks the CSRF token anew for every page, so the same token with the same fields is the same
submission. htmx sends the token as a header, and a browser never sends its requests again.
"""

import json
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import CSRF_TOKEN_LENGTH

from governance.actions.once import once
from governance.queries.actors import Actor


def answer_once(request: HttpRequest, actor: Actor, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
        return view()  # no form, or a script that sends the cookie's own value with every request
    files = [(name, file.name, file.size) for name in request.FILES for file in request.FILES.getlist(name)]
    form = [actor.tenant.uid, actor.name, request.get_full_path(), sorted(request.POST.lists()), files]
    return once(json.dumps(form).encode(), view, _pack, _unpack)


def _pack(response: HttpResponseBase) -> bytes | None:
    """A download leaves its page open, and to press its button again is to ask for another."""
    if not isinstance(response, HttpResponse) or "Content-Disposition" in response:
        return None
    return json.dumps([response.status_code, dict(response.headers)]).encode() + b"\n" + response.content


def _unpack(packed: bytes) -> HttpResponseBase:
    head, _, content = packed.partition(b"\n")
    status, headers = json.loads(head)
    return HttpResponse(content, status=status, headers=headers)
