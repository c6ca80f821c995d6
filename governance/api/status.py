"""Who the caller is, and how their tenant is doing."""

from typing import Literal

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from governance import judges
from governance.api import shapes
from governance.api.replies import gives, gives_text, reply
from governance.api.requests import Request, Scoped
from governance.queries import status

router = Router()


class Caller(TypedDict):
    source: str
    role: str
    tenant: str
    groups: list[str]
    scope: str | None
    expires_at: str | None
    judge: Literal["models", "rules"]
    notice: str | None


class Stats(TypedDict):
    memories: dict[str, int]
    open_reviews: int
    documents: int


@router.get("/me", **gives(Caller))
def describe_caller(request: Request) -> HttpResponse:
    """On rules alone, `notice` says why, and what is lost."""
    actor, notice = request.auth, judges.notice()
    caller = {"source": actor.name, "role": actor.role, "tenant": actor.tenant.name, "groups": actor.groups}
    bounds = {"scope": actor.scope, "expires_at": shapes.time(actor.expires_at)}
    return reply(caller | bounds | {"judge": "rules" if notice else "models", "notice": notice})


@router.get("/stats", **gives(Stats))
def count_visible(request: Request, query: Query[Scoped]) -> HttpResponse:
    """Counts of what the caller may see; memories by status."""
    return reply(status.visible_counts(actor=request.auth, scope=query.scope))


@router.get("/metrics", **gives_text("text/plain"))
def read_metrics(request: Request) -> HttpResponse:
    """The tenant's metrics for Prometheus. They come from the database, so any process gives the same."""
    lines = []
    for metric in status.metrics(actor=request.auth):
        name = f"memdocket_{metric.name}"
        lines += [f"# HELP {name} {metric.meaning}", f"# TYPE {name} {metric.kind}"]
        for value, amount in metric.values.items():
            label = f',{metric.label}="{value}"' if metric.label else ""
            lines.append(f'{name}{{tenant="{request.auth.tenant.name}"{label}}} {amount}')
    return HttpResponse("\n".join([*lines, ""]), "text/plain; version=0.0.4; charset=utf-8")
