"""Taking back all that a source did to memories since a moment: its writes, removals, restores and votes."""

from dataclasses import dataclass, field
from datetime import datetime

from governance import clock, judges
from governance.actions import sources as source_actions
from governance.actions.activation import Activation
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.open import reopen_review, withdraw_reviews
from governance.models import EventType, Memory, Note, Provenance, Source, Status
from governance.queries import paging, rollbacks, sources, unseal
from governance.queries.actors import ADMINS, Actor
from governance.queries.neighbours import Lookups
from governance.rules import decay

_CHUNK = 1000


@dataclass
class Rollback:
    """Memory ids."""

    withdrawn: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)  # would return, but a person must decide
    reverted: list[str] = field(default_factory=list)  # lost the source's votes and pins, or archived again


def roll_back(
    name: str,
    since: datetime,
    reason: str = "",
    *,
    actor: Actor,
    dry_run: bool = False,
    suspend: bool = False,
) -> Rollback:
    source = sources.find(name, actor=actor)
    actor.require(ADMINS, "roll back a source")
    if suspend and not dry_run:  # first, so that no write slips in behind
        source_actions.suspend(name, reason=reason, actor=actor)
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
        removed = _undo_moves(change, source, since, note, done)
        _bring_back(change, comparison, displaced + removed, note, done)
        _undo_feedback(change, source, since, note, done)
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


def _undo_moves(
    change: Change, source: Source, since: datetime, note: Note | None, done: Rollback
) -> list[Memory]:
    """Put back what it deleted, archived or restored, but for those that were active, which are returned."""
    moved, was_active = list(rollbacks.moved_by(source, since)), []
    covered = rollbacks.covered([memory for memory, _ in moved], change.tenant)
    for memory, first in moved:
        before = first.old_status
        if before in (Status.DELETED, Status.ARCHIVED):
            in_use = memory.status in (Status.ACTIVE, Status.PENDING)
            review = withdraw_reviews(change, [memory]).get(memory.id)
            memory.admitted |= first.type == EventType.RESTORED  # a restore that was held had cleared it
            memory.removed_by = change.actor.name
            change.move(memory, before, EventType.REVERTED, review=review, note=note, rollback=True)
            (done.withdrawn if in_use else done.reverted).append(memory.uid)
        elif memory.uid in covered or _has_lapsed(memory, change):
            continue
        elif before == Status.PENDING and first.review:
            review = reopen_review(change, first.review)
            change.move(memory, before, EventType.REVERTED, review=review, note=note, rollback=True)
            done.held.append(memory.uid)
        elif memory.status != Status.PENDING:  # else it has been restored, and waits in the queue
            was_active.append(memory)
    change.flush()
    return was_active


def _bring_back(
    change: Change, comparison: Comparison, memories: list[Memory], note: Note | None, done: Rollback
) -> None:
    living = [memory for memory in memories if not _has_lapsed(memory, change)]
    lookups = [Lookups(memory, returns=True) for memory in sorted(living, key=lambda memory: -memory.id)]
    activation = Activation.of(change, comparison, lookups)
    for each in lookups:
        memory, found = each.memory, activation.check(each)
        if not found.twins:
            memory.admitted = True
            activation.bring_back(memory, activation.since_it_left(memory, found), note)
            (done.restored if memory.status == Status.ACTIVE else done.held).append(memory.uid)
    change.flush()


def _undo_feedback(
    change: Change, source: Source, since: datetime, note: Note | None, done: Rollback
) -> None:
    """With the events of ordinary feedback, which `verify` and a memory's score curve replay."""
    half_life, listed = change.actor.settings.half_life_days, set(done.reverted)
    for memory, importance, pinned in rollbacks.weighed_by(source, since, change.tenant):
        old_importance, was_pinned = memory.importance, memory.pinned
        if (importance, pinned) == (old_importance, was_pinned):
            continue
        memory.importance, memory.pinned = importance, pinned
        memory.rank = decay.rank(memory.weight, memory.created_at, half_life, pinned)
        if importance != old_importance:
            kind = EventType.IMPORTANT if importance > old_importance else EventType.UNIMPORTANT
            change.touch(memory, kind, note=note, old=old_importance, new=importance, rollback=True)
        if pinned != was_pinned:
            kind = EventType.PINNED if pinned else EventType.UNPINNED
            change.touch(memory, kind, note=note, old=was_pinned, new=pinned, rollback=True)
        done.reverted += [] if memory.uid in listed else [memory.uid]


def _has_lapsed(memory: Memory, change: Change) -> bool:
    return memory.expires_at is not None and memory.expires_at <= change.now
