"""Whom an admin's credentials count as, where the tenant wants two admins. It is read from the ledger.

A token counts as its source and as whoever made it. An account counts as its user and as whoever added it
or set its password. Both carry down to what they make in turn. The operator holds the master secret, and is
outside the rule: what the command line makes or resets counts as nobody else.
"""

from collections import defaultdict
from collections.abc import Iterator

from governance.models import Event, EventType, Role, Tenant
from governance.queries import paging
from governance.queries.actors import Actor

_READ = (EventType.TOKEN_CREATED, EventType.ROLE_CHANGED, EventType.PASSWORD_SET, EventType.PASSWORD_RESET)


def counts_as(name: str, *, actor: Actor) -> bool:
    """Whether one admin may stand behind both the actor and whoever acted under `name`."""
    makers = _Makers()
    for event in own_events(actor.tenant, _READ):
        makers.take(event)
    ours = makers.tokens.get(actor.token.uid, set()) if actor.token else makers.users[actor.name]
    return not makers.behind(name).isdisjoint(ours | {actor.name})


def own_events(tenant: Tenant, types: tuple[str, ...]) -> Iterator[Event]:
    """Oldest first, without those that came with an export: a file can say anything."""
    loaded_through = 0
    for chunk in paging.chunks(
        Event.objects.filter(tenant=tenant, type__in={*types, EventType.EXPORT_LOADED})
    ):
        for event in chunk:
            if event.seq <= loaded_through:
                continue
            if event.type == EventType.EXPORT_LOADED:
                loaded_through = event.seq + event.data["events"]
            else:
                yield event


class _Makers:
    def __init__(self) -> None:
        self.users: defaultdict[str, set[str]] = defaultdict(set)
        self.tokens: dict[str, set[str]] = {}
        self._of_source: defaultdict[str, set[str]] = defaultdict(set)

    def behind(self, name: str) -> set[str]:
        """An event names its actor, who may be a user or any admin token of that source."""
        return {name} | self.users[name] | self._of_source[name]

    def take(self, event: Event) -> None:
        data, by_operator = event.data, ":" in event.actor
        maker = (
            set() if by_operator else self.tokens.get(data.get("by_token", "")) or self.behind(event.actor)
        )
        if event.type == EventType.TOKEN_CREATED:
            if data["role"] == Role.ADMIN:
                self.tokens[data["token"]] = {event.source} | maker
                self._of_source[event.source] |= maker
        elif event.type == EventType.ROLE_CHANGED:
            if "old" not in data:
                self.users[data["user"]] |= maker
        elif event.actor.startswith("cli:"):
            self.users[data["user"]] = set()
        elif event.actor != data["user"]:
            self.users[data["user"]] |= maker
