"""What a person wants to know beside a memory or a review: records, precedents and relatives."""

from collections.abc import Iterable

from django.db.models import Q

from governance.models import Finding, Memory, Review, ReviewStatus, Source, StatusGroup, TrustLedger
from governance.models.review import CONTRADICTIONS
from governance.queries import access, memories, paging, reviews, unseal
from governance.queries.actors import STAFF, Actor
from governance.queries.paging import Page
from governance.queries.reviews import Case
from governance.storage.terms import Terms

SHOWN = 5
_CHAIN_STEPS = 8  # each way; the memories at the ends lead further
_CHAIN_WIDTH = 10


def ledgers(of: Iterable[Memory]) -> dict[int, TrustLedger]:
    """The trust ledgers of these memories' sources, by source id."""
    return TrustLedger.objects.in_bulk({memory.source_id for memory in of})


def source_names(*, actor: Actor) -> list[str]:
    actor.require(STAFF, "list sources")
    names = Source.objects.filter(tenant=actor.tenant).order_by("name").values_list("name", flat=True)
    return list(names[:500])


def precedents(case: Case, *, actor: Actor) -> list[Case]:
    """The latest other decisions on the same key, audience and scope."""
    held = case.memory
    if not held.content.key:
        return []
    on_key = memories.posted_under(
        Terms(held.tenant_id).key(held.content.key), StatusGroup.values, [held.scope]
    )
    decided = access.reviews(actor).filter(
        status=ReviewStatus.DECIDED, memory__in=on_key, memory__audience=held.audience
    )
    return reviews.cases(decided.exclude(id=case.review.id).order_by("-decided_at")[:SHOWN], actor=actor)


def reviews_of(memory: Memory, *, actor: Actor) -> list[Review]:
    return list(access.reviews(actor).filter(memory=memory).order_by("-id")[:SHOWN])


def flags(memory: Memory, *, actor: Actor) -> list[tuple[Finding, Memory]]:
    """Contradictions that were marked instead of held, each with the other memory of the pair."""
    actor.require(STAFF, "see flagged contradictions")
    marked = Finding.objects.filter(Q(memory=memory) | Q(other=memory), review=None, code__in=CONTRADICTIONS)
    found = unseal.rows(marked.exclude(other=None).select_related("memory", "other").order_by("-id")[:SHOWN])
    others = [each.other if each.other and each.memory_id == memory.id else each.memory for each in found]
    return list(zip(found, unseal.memories(others), strict=True))


def chain(memory: Memory, *, actor: Actor) -> list[Memory]:
    """The memory among those that it replaced and that replaced it, oldest first."""
    visible, found = access.memories(actor), {memory.uid: memory}
    earlier = [memory]
    for _ in range(_CHAIN_STEPS):
        # A held write only asks to supersede, so the link is taken from the replaced side.
        named = visible.filter(uid__in=[uid for each in earlier for uid in each.supersedes])
        named = named.filter(superseded_by__in=[each.uid for each in earlier]).exclude(uid__in=list(found))
        earlier = list(named.order_by("-id")[:_CHAIN_WIDTH])
        found = {each.uid: each for each in reversed(earlier)} | found
    later: Memory | None = memory
    for _ in range(_CHAIN_STEPS):
        if later and later.superseded_by and (later := visible.filter(uid=later.superseded_by).first()):
            found.setdefault(later.uid, later)
    return unseal.memories(found.values())


def citing(document_uid: str, *, actor: Actor, cursor: str | None = None) -> Page[Memory]:
    rows = access.memories(actor).filter(document__tenant=actor.tenant, document__uid=document_uid)
    page = paging.by_id(rows, 20, cursor, newest_first=True)
    unseal.memories(page.items)
    return page
