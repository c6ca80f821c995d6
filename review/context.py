"""What the frame around every page needs."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.http import HttpRequest

from governance import judges
from governance.models import Role
from governance.queries import queue
from governance.queries.actors import ADMINS, DECIDERS, OVERSEERS, STAFF
from review import access


@dataclass(frozen=True)
class Section:
    name: str  # of its URL and its icon
    label: str
    group: str
    roles: tuple[Role, ...] = STAFF


SECTIONS = (
    Section("overview", "Overview", "Work"),
    Section("queue", "Queue", "Work"),
    Section("spot-checks", "Spot checks", "Work"),
    Section("memories", "Memories", "Work"),
    Section("tripwires", "Tripwires", "Watch"),
    Section("sources", "Sources", "Watch"),
    Section("audit", "Audit log", "Watch", OVERSEERS),
    Section("reads", "Who read what", "Watch", OVERSEERS),
    Section("erasures", "Erasures", "Govern", OVERSEERS),
    Section("rules", "Rules", "Govern"),
    Section("try-write", "Try a write", "Govern", DECIDERS),
    Section("settings", "Settings", "Govern", OVERSEERS),
)


def console(request: HttpRequest) -> dict[str, Any]:
    actor = access.current_actor(request)
    if actor is None:
        return {}
    return {
        "actor": actor,
        "places": access.places(request),
        "sections": [section for section in SECTIONS if actor.role in section.roles],
        "open_count": cache(partial(queue.open_count, actor=actor)),  # asked only where it is shown
        "rules_notice": judges.notice,
        "can_decide": actor.role in DECIDERS,
        "can_oversee": actor.role in OVERSEERS,
        "is_admin": actor.role in ADMINS,
    }
