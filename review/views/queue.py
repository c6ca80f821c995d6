"""The queue."""

from django.http import HttpRequest, HttpResponse

from governance.queries import queue
from governance.queries.actors import Actor
from review import access


@access.console()
def open_count(request: HttpRequest, actor: Actor) -> HttpResponse:
    return HttpResponse(f"{queue.open_count(actor=actor):,}")
