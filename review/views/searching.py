"""Where a list's filters are posted, so that what was typed reaches its address sealed."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse

from governance.errors import NotFound
from governance.queries.actors import STAFF, Actor
from review import access, addresses

_LISTS = ("memories", "queue", "audit", "deletions", "reads")
_NOT_FILTERS = ("csrfmiddlewaretoken", "shown_tenant")
# Picked from a list or a calendar, and so no user's text.
_PICKED = (
    "status",
    "reason",
    "age",
    "type",
    "reader",
    "as_of",
    "since",
    "until",
    "date_from",
    "date_to",
    "at",
    "burst",
    "only",
    "against",
    "bulk",
)


@access.console(get=(), post=STAFF)
def search(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    if name not in _LISTS:
        raise NotFound("There is no such list.")
    given = {field: request.POST[field] for field in request.POST if field not in _NOT_FILTERS}
    query = addresses.query(given, lambda field: field not in _PICKED)
    return HttpResponseRedirect(reverse(name, query=query), status=303)
