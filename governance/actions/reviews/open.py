"""Opening and withdrawing reviews, for every action that holds a memory or takes a held one away."""

from collections.abc import Iterable

from governance.actions.change import Change
from governance.errors import Throttled
from governance.models import Claim, EventType, Finding, FindingContent, Memory, Review, ReviewStatus, Status
from governance.rules.reasons import Reason


def require_room(open_reviews: int, limit: int) -> None:
    if open_reviews >= limit:
        message = f"The source is at its limit of {limit} open reviews. Nothing was stored."
        raise Throttled(message, code="open_review_limit", retry_after=60)


def open_review(change: Change, memory: Memory, reasons: Iterable[Reason]) -> Review:
    """The caller records the event that makes the memory pending."""
    review = change.add(Review(memory=memory, source=memory.source, opened_at=change.now))
    add_findings(change, memory, reasons, review)
    return review


def add_findings(
    change: Change, memory: Memory, reasons: Iterable[Reason], review: Review | None = None
) -> None:
    for reason in reasons:
        finding = Finding(
            code=reason.code,
            scope=memory.scope,
            memory_id=memory.id,
            other_id=reason.other.id if reason.other else None,
            review_id=review.id if review else None,
            source_id=memory.source_id,
            at=change.now,
            model=reason.model,
            model_score=reason.model_score,
        )
        finding.content = FindingContent(
            reason.message, list(reason.words), list(reason.other_words), reason.hint, reason.field
        )
        change.add(finding)


def withdraw_reviews(change: Change, memories: Iterable[Memory]) -> dict[int, Review]:
    """Close the open reviews of those memories that are held. The caller moves the memories."""
    held = [memory.id for memory in memories if memory.status == Status.PENDING]
    reviews = list(Review.objects.filter(memory__in=held, status=ReviewStatus.OPEN))
    for review in reviews:
        review.status = ReviewStatus.WITHDRAWN
        review.revision += 1
        change.save(review)
    Claim.objects.filter(review__in=reviews).delete()
    return {review.memory_id: review for review in reviews}


def reopen_review(change: Change, review: Review) -> Review:
    """For one that was withdrawn. The caller records the event that makes the memory pending."""
    review.status = ReviewStatus.OPEN
    review.revision += 1
    change.save(review)
    return review


def supersede(change: Change, old: Memory, by: Memory, **details: object) -> None:
    old.superseded_by = by.uid
    change.move(old, Status.SUPERSEDED, EventType.SUPERSEDED, by=by.uid, **details)
