"""Recording that text has left the installation."""

from governance.actions import checkpoint
from governance.actions.change import changing
from governance.models import EventType
from governance.models.base import new_uid
from governance.queries import export_rows
from governance.queries.actors import OVERSEERS, Actor


def record_export(selection: str, *, actor: Actor) -> str:
    """Before the first byte is sent, so that a download which is cut short is on record too. Gives its id."""
    actor.require(OVERSEERS, "export")
    uid = new_uid()
    with changing(actor=actor) as change:
        export_rows.require_settled(actor.tenant)
        change.record(EventType.EXPORTED, export=uid, selection=selection)
    checkpoint.sign_checkpoint(actor=actor)
    return uid
