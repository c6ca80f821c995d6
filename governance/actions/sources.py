"""Making, suspending and resuming sources."""

from governance.actions.change import Change, changing
from governance.inputs import checked_name
from governance.models import EventType, Source, TrustLedger
from governance.queries import sources
from governance.queries.actors import ADMINS, DECIDERS, Actor


def ensure(name: str, *, actor: Actor) -> Source:
    actor.require(DECIDERS if name == actor.name else ADMINS, "add a source")
    with changing(actor=actor) as change:
        return get_or_add(change, name)


def get_or_add(change: Change, name: str) -> Source:
    source = Source.objects.filter(tenant=change.tenant, name=checked_name("source", name)).first()
    if source is None:
        source = change.add(Source(name=name, created_at=change.now))
        TrustLedger.objects.create(source_id=source.id, tenant=change.tenant)
        change.record(EventType.SOURCE_CREATED, source=source)
        change.flush()
    return source


def suspend(name: str, suspended: bool = True, reason: str = "", *, actor: Actor) -> Source:
    """While a source is suspended none of its tokens works. What it wrote stays."""
    actor.require(ADMINS, "suspend a source")
    with changing(actor=actor) as change:
        source = sources.find(name, actor=actor)
        if source.suspended != suspended:
            source.suspended = suspended
            change.save(source)
            kind = EventType.SOURCE_SUSPENDED if suspended else EventType.SOURCE_RESUMED
            change.record(kind, source=source, note=change.note(reason))
    return source
