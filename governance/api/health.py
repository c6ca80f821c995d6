"""Probes for a supervisor or a load balancer. They need no token."""

from django.http import HttpRequest, HttpResponse

from governance.api import problems
from governance.api.replies import reply
from governance.queries import status


def alive(request: HttpRequest) -> HttpResponse:
    return reply({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    try:
        status.require_storage()
    except Exception as error:
        problem = problems.problem_of(error)
        problem.message = "Storage cannot be used."  # the cause may name hosts, and anyone can ask here
        return problems.respond(problem)
    return reply({"status": "ready"})
