"""Moving a source's trust. Only a person's decision does, or the record that an import brings."""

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


def take_back(change: Change, review: Review) -> None:
    """As if the review had never been decided: later decisions are weighed again without it."""
    for undone in TrustEntry.objects.filter(review=review).select_related("source__ledger"):
        entries = TrustEntry.objects.filter(source=undone.source)
        earlier = entries.filter(id__lt=undone.id).order_by("id").last()
        standing = earlier.standing if earlier else Standing()
        for later in entries.filter(id__gt=undone.id).order_by("id"):
            standing = later.standing = standing.after(
                later.wins, later.losses, later.decided_at or change.now
            )
            change.save(later)
        _settle(
            change,
            undone.source,
            undone.source.ledger.standing,
            standing,
            -undone.wins,
            -undone.losses,
            review,
        )
        undone.delete()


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
