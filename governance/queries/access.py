"""What an actor may see. Every reader starts from here; what is left out is simply not found."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Q, QuerySet

from governance.errors import Forbidden, NotFound
from governance.models import UNSCOPED, Document, Event, EventType, Memory, Review, Role
from governance.queries.actors import Actor
from governance.storage import index, tenants

# These tell of what only admins and auditors may read: requests, tokens, users, settings and exports.
_OVERSEEN = (
    EventType.ERASURE_REQUESTED,
    EventType.ERASURE_APPROVED,
    EventType.ERASURE_DECLINED,
    EventType.ERASURE_APPLIED,
    EventType.ERASURE_CONTINUED,
    EventType.ERASURE_PROBED,
    EventType.ERASURE_FAILED,
    EventType.ERASURE_CERTIFIED,
    EventType.POLICY_CHANGED,
    EventType.TOKEN_CREATED,
    EventType.TOKEN_BOUND,
    EventType.TOKEN_REVOKED,
    EventType.SECOND_ADMIN_ASKED,
    EventType.ROLE_CHANGED,
    EventType.PASSWORD_SET,
    EventType.PASSWORD_RESET,
    EventType.AUTHENTICATORS_CHANGED,
    EventType.SIGNED_OUT,
    EventType.WEBHOOK_CHANGED,
    EventType.EXPORTED,
    EventType.EXPORT_LOADED,
)
# What reviewers say to each other is not for the agent whose write they discuss.
_AMONG_STAFF = (EventType.REVIEW_COMMENTED, EventType.REVIEW_ASSIGNED)


def audiences(actor: Actor) -> list[str] | None:
    """None for all."""
    if not actor.is_agent:
        return None
    return ["tenant", f"private:{actor.name}", *(f"group:{group}" for group in actor.groups)]


def scopes(actor: Actor, scope: str | None) -> list[int] | None:
    """None for all."""
    if scope := actor.scope_for(scope):
        return [tenants.scope_digest(actor.tenant, scope), UNSCOPED]
    return [UNSCOPED] if actor.is_agent else None


def audience_to_write(actor: Actor, audience: str, source_name: str) -> str:
    """The stored form of an audience. An agent writes only where it can read."""
    stored = f"private:{source_name}" if audience == "private" else audience
    allowed = audiences(actor)
    if allowed is not None and stored not in allowed:
        raise Forbidden(f"audience: this token is not in {audience}.")
    return stored


def _within(actor: Actor, scope: str | None, path: str = "") -> Q:
    allowed: dict[str, Any] = {"audience__in": audiences(actor), "scope__in": scopes(actor, scope)}
    return Q(**{path + name: values for name, values in allowed.items() if values is not None})


def _readable(actor: Actor, scope: str | None, path: str = "") -> Q:
    visible = _within(actor, scope, path)
    if actor.scope:  # an unscoped write that was not let in may be another customer's, sent without its scope
        visible &= _in_own_scope(actor, path) | Q(**{f"{path}admitted": True})
    return visible & _let_in_or_own(actor, path) if actor.is_agent else visible


def _in_own_scope(actor: Actor, path: str = "") -> Q:
    return Q(**{f"{path}scope": tenants.scope_digest(actor.tenant, actor.scope)})


def _let_in_or_own(actor: Actor, path: str = "") -> Q:
    return Q(**{f"{path}admitted": True}) | Q(**{f"{path}source": actor.source})


def memories(actor: Actor, scope: str | None = None) -> QuerySet[Memory]:
    return Memory.objects.filter(_readable(actor, scope), tenant=actor.tenant)


def hidden_memories(actor: Actor, linked: Collection[str]) -> set[str]:
    """Of the ids that visible records link to, those that the actor may not see. No link leaves its scope."""
    if not (actor.is_agent and linked):
        return set()
    visible = Memory.objects.filter(_let_in_or_own(actor), tenant=actor.tenant, audience__in=audiences(actor))
    return set(linked).difference(visible.filter(uid__in=linked).values_list("uid", flat=True))


def hidden_reviews(actor: Actor, linked: Collection[str]) -> set[str]:
    if not (actor.is_agent and linked):
        return set()
    own = Review.objects.filter(tenant=actor.tenant, source=actor.source, uid__in=linked)
    return set(linked).difference(own.values_list("uid", flat=True))


def documents(actor: Actor, scope: str | None = None) -> QuerySet[Document]:
    visible = Document.objects.filter(_within(actor, scope), tenant=actor.tenant)
    # Every token of a source shares its private audience, and no review stops a forgotten scope here.
    return (
        visible.filter(_in_own_scope(actor) | ~Q(audience__startswith="private:")) if actor.scope else visible
    )


def reviews(actor: Actor, scope: str | None = None) -> QuerySet[Review]:
    visible = Review.objects.filter(_within(actor, scope, "memory__"), tenant=actor.tenant)
    if actor.scope:
        visible = visible.filter(_in_own_scope(actor, "memory__"))
    return visible.filter(source=actor.source) if actor.is_agent else visible


def events(actor: Actor, scope: str | None = None) -> QuerySet[Event]:
    """An agent, or anyone who names a scope, gets only the events of the memories that they see."""
    visible = Event.objects.filter(_readable(actor, scope, "memory__"), tenant=actor.tenant)
    return visible.exclude(type__in=_OVERSEEN) if actor.role == Role.REVIEWER else told_to(actor, visible)


def told_to(actor: Actor, of_a_memory: QuerySet[Event]) -> QuerySet[Event]:
    return of_a_memory.exclude(type__in=_AMONG_STAFF) if actor.is_agent else of_a_memory


def require_changeable(memory: Memory, actor: Actor) -> None:
    if actor.scope and memory.scope == UNSCOPED:
        raise Forbidden("Every scope reads this memory, and the token is bound to one.", code="scope_bound")


def require_in_own_scope(actor: Actor, memory: str | None, document: str | None) -> None:
    """For ids that a bound token hands to an admin, who could reach them anywhere."""
    if memory and not memories(actor).filter(_in_own_scope(actor), uid=memory).exists():
        raise NotFound("There is no such memory in this scope.")
    if document and not documents(actor).filter(_in_own_scope(actor), uid=document).exists():
        raise NotFound("There is no such document in this scope.")


def probes(actor: Actor, scope: str | None, term: int, shelves: Iterable[int]) -> list[index.Probe]:
    """The posting lists of a term that hold what the actor may see."""
    found: list[index.Probe] = [(term, int(shelf)) for shelf in shelves]
    if (digests := scopes(actor, scope)) is not None:
        found = [(*probe, digest) for probe in found for digest in digests]
    if (names := audiences(actor)) is not None:
        found = [(*probe, index.audience_number(name)) for probe in found for name in names]
    return found
