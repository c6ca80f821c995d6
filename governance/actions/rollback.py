"""Withdrawing all that a source wrote since a moment, and bringing back what it displaced."""

from dataclasses import dataclass, field
from datetime import datetime

from governance import clock, judges
from governance.actions import restore
from governance.actions.activation import Activation, hold_or_flag, key_conflict
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.open import withdraw_reviews
from governance.models import Event, EventType, Memory, Note, Provenance, Status
from governance.queries import paging, rollbacks, sources, unseal
from governance.queries.actors import ADMINS, Actor
from governance.queries.neighbours import Lookups
from governance.storage import terms

_CHUNK = 1000


@dataclass
class Rollback:
    """Memory ids."""

    withdrawn: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)  # displaced, but a rival has become active since


def roll_back(
    name: str, since: datetime, reason: str = "", *, actor: Actor, dry_run: bool = False
) -> Rollback:
    source = sources.find(name, actor=actor)
    actor.require(ADMINS, "roll back a source")
    window = Memory.objects.filter(source=source, provenance__in=Provenance.values, stored_at__gte=since)
    comparison = Comparison(judges.models(urgent=False), actor, seconds=None)

    def work(change: Change) -> Rollback:
        done = Rollback()
        note = change.note(reason)
        displaced = _displaced(list(window.values_list("uid", "supersedes", "superseded_by")), change)
        change.record(EventType.SOURCE_ROLLED_BACK, source=source, note=note, since=clock.rfc3339(since))
        for chunk in paging.chunks(window.filter(status__in=(Status.ACTIVE, Status.PENDING)), _CHUNK):
            reviews = withdraw_reviews(change, chunk)
            for memory in chunk:
                memory.source, memory.removed_by = source, actor.name
                change.move(
                    memory, Status.DELETED, EventType.ROLLED_BACK, review=reviews.get(memory.id), note=note
                )
                done.withdrawn.append(memory.uid)
            change.flush()
        change.flush()
        _bring_back(change, comparison, displaced, note, done)
        if dry_run:
            change.abandon()
        return done

    return comparison.run(work)


def _displaced(window: list[tuple[str, list[str], str]], change: Change) -> list[Memory]:
    """Older memories that the window's writes superseded.

    Left out where someone else's write has since superseded the source's: that place is rightly theirs.
    """
    successor = {uid: superseded_by for uid, _, superseded_by in window}
    final: dict[str, bool] = {}

    def stayed_with_source(uid: str) -> bool:
        path: set[str] = set()
        while uid in successor and uid not in final and uid not in path:
            path.add(uid)
            uid = successor[uid]
        final.update(dict.fromkeys(path, verdict := final.get(uid, not uid)))
        return verdict

    older = {uid for _, supersedes, _ in window for uid in supersedes if uid not in successor}
    found = [
        memory
        for memory in _superseded(older, change)
        if memory.superseded_by in successor and stayed_with_source(memory.superseded_by)
    ]
    return _past_earlier_rollbacks(found, change)


def _past_earlier_rollbacks(displaced: list[Memory], change: Change) -> list[Memory]:
    """A write that was itself rolled back stays out, and what it had superseded comes back instead."""
    sound: list[Memory] = []
    while displaced:
        covered = rollbacks.covered(displaced, change.tenant)
        sound += [memory for memory in displaced if memory.uid not in covered]
        older = {uid for memory in displaced if memory.uid in covered for uid in memory.supersedes}
        displaced = [memory for memory in _superseded(older, change) if memory.superseded_by in covered]
    return sound


def _superseded(uids: set[str], change: Change) -> list[Memory]:
    rows = Memory.objects.filter(tenant=change.tenant, status=Status.SUPERSEDED, admitted=True)
    return unseal.memories(sorted(paging.where(rows, "uid", uids), key=lambda memory: memory.id))


def _bring_back(
    change: Change, comparison: Comparison, displaced: list[Memory], note: Note | None, done: Rollback
) -> None:
    living = [memory for memory in displaced if not memory.expires_at or memory.expires_at > change.now]
    lookups = [Lookups(memory) for memory in sorted(living, key=lambda memory: -memory.id)]
    activation, left_at = Activation.of(change, comparison, lookups), _superseded_at(displaced)
    neighbours, returned = activation.neighbours, dict[str, Memory]()
    for each in lookups:
        memory = each.memory
        if neighbours.duplicates(each):
            continue
        # Two that return stand side by side only if they did before.
        fellows = {uid for uid, other in returned.items() if other.stored_at <= left_at[memory.id]}
        against = [key_conflict(other) for other in neighbours.holders(each) if other.uid not in fellows]
        found = activation.new_contradictions(each, but=fellows, newly=returned)
        against = hold_or_flag(change, memory, against, found)
        restore.reinstate(change, memory, against, note)
        (done.held if against else done.restored).append(memory.uid)
        if not against:
            returned[memory.uid] = memory
            activation.remember(memory, terms.of(memory))


def _superseded_at(memories: list[Memory]) -> dict[int | None, datetime]:
    moves = Event.objects.filter(new_status=Status.SUPERSEDED).only("memory", "at").order_by("id")
    return {move.memory_id: move.at for move in paging.where(moves, "memory", [each.id for each in memories])}
