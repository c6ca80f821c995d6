"""Switching `second_admin` off takes two admins too, or one could switch it off and then erase alone."""

from datetime import timedelta

from governance.actions.change import Change
from governance.errors import Conflict
from governance.models import Event, EventType
from governance.queries import admins

ASKING_LASTS = timedelta(days=7)


class Waiting(Conflict):
    def __init__(self) -> None:
        super().__init__(
            "second_admin: stays on until a second admin switches it off too, within "
            f"{ASKING_LASTS.days} days. Any other change was saved.",
            code="second_admin",
        )


def agrees_to_switch_off(change: Change) -> bool:
    """If no other admin has asked for it, this one's wish is recorded for the next."""
    if change.actor.is_operator:
        return True
    asked: list[Event] = []
    for event in admins.own_events(change.tenant, (EventType.SECOND_ADMIN_ASKED, EventType.POLICY_CHANGED)):
        if event.type == EventType.SECOND_ADMIN_ASKED:
            asked.append(event)
        elif "second_admin" in event.data["settings"]:
            asked.clear()
    askers = {event.actor for event in asked if event.at > change.now - ASKING_LASTS}
    if any(not admins.counts_as(name, actor=change.actor) for name in askers):
        return True
    change.record(EventType.SECOND_ADMIN_ASKED)
    return False
