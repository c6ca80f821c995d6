"""Moving a source's trust. Only a person's decision does, or the record that an import brings."""

from collections import defaultdict
from collections.abc import Sequence

from governance.actions.change import Change, changing
from governance.models import EventType, Review, Source, TrustEntry, TrustLedger
from governance.queries.actors import ADMINS, Actor
from governance.rules.trust import Standing


def credit(change: Change, source: Source, wins: int, losses: int, review: Review | None) -> None:
    old = TrustLedger.objects.get(source=source).standing
    entry = TrustEntry(source=source, review=review, wins=wins, losses=losses)
    entry.standing = old.after(wins, losses, change.now)
    change.add(entry)
    _settle(change, source, old, entry.standing, wins, losses, review)


def take_back(change: Change, reviews: Sequence[Review]) -> None:
    """As if the reviews had never been decided: later decisions are weighed again without them."""
    by_source: defaultdict[Source, list[TrustEntry]] = defaultdict(list)
    for entry in (
        TrustEntry.objects.filter(review__in=reviews).select_related("source__ledger").order_by("id")
    ):
        by_source[entry.source].append(entry)
    for source, undone in by_source.items():
        entries = TrustEntry.objects.filter(source=source).order_by("id")
        entries.filter(id__in=[each.id for each in undone]).delete()
        earlier = entries.filter(id__lt=undone[0].id).last()
        standing = earlier.standing if earlier else Standing()
        for later in entries.filter(id__gt=undone[0].id):
            standing = later.standing = standing.after(
                later.wins, later.losses, later.decided_at or change.now
            )
            change.save(later)
        wins, losses = sum(each.wins for each in undone), sum(each.losses for each in undone)
        review = reviews[0] if len(reviews) == 1 else None
        _settle(change, source, source.ledger.standing, standing, -wins, -losses, review)


def import_record(source: Source, wins: int, losses: int, *, actor: Actor) -> bool:
    """Give a source the wins and losses that it had elsewhere, once. Say whether it took them."""
    actor.require(ADMINS, "import")
    with changing(actor=actor) as change:
        if not (wins or losses) or TrustEntry.objects.filter(source=source, review=None).exists():
            return False
        credit(change, source, wins, losses, None)
    return True


def _settle(
    change: Change,
    source: Source,
    old: Standing,
    new: Standing,
    wins: int,
    losses: int,
    review: Review | None,
) -> None:
    TrustLedger.objects.filter(source=source).update(
        weighed_wins=new.wins, weighed_losses=new.losses, decided_at=new.decided_at
    )
    scores = {"old": round(old.trust(change.now), 3), "new": round(new.trust(change.now), 3)}
    change.record(EventType.TRUST_CHANGED, source=source, review=review, wins=wins, losses=losses, **scores)  # type: ignore[arg-type]
