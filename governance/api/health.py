"""Probes for a supervisor or a load balancer. They need no token."""

from django.http import HttpRequest, HttpResponse

from governance import judges
from governance.api import problems
from governance.api.replies import reply
from governance.queries import status


def alive(request: HttpRequest) -> HttpResponse:
    return reply({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    for what, check in (("Storage", status.require_storage), ("The models", _require_models)):
        try:
            check()
        except Exception as error:
            problem = problems.problem_of(error)
            problem.message = f"{what} cannot be used."  # the cause may name hosts, and anyone can ask here
            return problems.respond(problem)
    return reply({"status": "ready"})


def _require_models() -> None:
    if judge := judges.models():
        judge.ping()
