"""Suggested rules and backtests, worked out from the latest decisions of people. Nothing is stored."""

import hmac
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from governance import home
from governance.errors import NotFound
from governance.models import Finding, Memory, Review, ReviewStatus, Rule
from governance.queries import access, paging, unseal
from governance.queries.actors import Actor
from governance.queries.learning import rules
from governance.queries.reviews import Case, cases
from governance.rules import learning
from governance.rules.learning import Decided, Terms
from governance.storage import opened

HISTORY = 2000  # decisions
_DISSENT_SHOWN = 50


class Past(NamedTuple):
    review: Review
    decided: Decided


@dataclass
class Backtest:
    terms: Terms
    matching: list[Past]  # the latest first

    @property
    def matched(self) -> int:
        return len(self.matching)

    @property
    def agreed(self) -> int:
        return sum(each.decided.agrees(self.terms) for each in self.matching)

    @property
    def disagreeing(self) -> list[Review]:
        return [e.review for e in self.matching if not e.decided.agrees(self.terms)][:_DISSENT_SHOWN]


@dataclass
class Suggestion(Backtest):
    id: str


def listed(*, actor: Actor) -> list[Suggestion]:
    """Those that would have saved the most reviews first."""
    rules.require_reader(actor)
    known = defaultdict(list)
    for rule in rules.opened(Rule.objects.filter(tenant=actor.tenant)):
        known[rule.source_id].append((rule, rule.terms))
    history = [each for each in _history(actor) if not _is_spent(each, known[each.review.source_id])]
    found = [
        Suggestion(terms, _matching(terms, history), _id_of(terms, actor))
        for terms in learning.worth_suggesting(each.decided for each in history)
    ]
    return sorted(found, key=lambda each: -each.matched)


def find(uid: str, *, actor: Actor) -> Suggestion:
    for suggestion in listed(actor=actor):
        if suggestion.id == uid:
            return suggestion
    raise NotFound("There is no such suggestion. It may have been adopted, or later decisions disagree.")


def adopted_as(uid: str, *, actor: Actor) -> Rule | None:
    """The active rule that says what this suggestion said."""
    rules.require_reader(actor)
    return next((each for each in rules.active(actor.tenant) if _id_of(each.terms, actor) == uid), None)


def backtest(terms: Terms, *, actor: Actor) -> Backtest:
    rules.require_reader(actor)
    return Backtest(terms, _matching(terms, _history(actor)))


def dissent(of: Backtest, *, actor: Actor) -> list[Case]:
    """The decisions that disagree, read again so that they count as shown."""
    rows = access.reviews(actor).filter(id__in=[each.id for each in of.disagreeing])
    return cases(rows.order_by("-decided_at"), actor=actor)


def _matching(terms: Terms, history: Sequence[Past]) -> list[Past]:
    return [each for each in history if terms.settles(each.decided.hold)]


def _is_spent(past: Past, known: Sequence[tuple[Rule, Terms]]) -> bool:
    """A rule covers it, or did: one that has ended comes back only on decisions made since."""
    at = past.review.decided_at
    return any(
        terms.covers(past.decided.hold) and not (at and rule.ended_at and at > rule.ended_at)
        for rule, terms in known
    )


def _history(actor: Actor) -> list[Past]:
    decided = Review.objects.filter(
        tenant=actor.tenant, decided_at__isnull=False, status=ReviewStatus.DECIDED
    )
    reviews, codes = list(decided.order_by("-decided_at").defer("before")[:HISTORY]), defaultdict(set)
    findings = Finding.objects.values_list("review", "code")
    for review_id, code in paging.where(findings, "review", [each.id for each in reviews]):
        codes[review_id].add(code)
    reviews = [each for each in reviews if learning.reasons_of(codes[each.id])]
    named = {uid for review in reviews for uid in review.rivals}
    with opened.not_shown():
        unseal.memories(unseal.attach(reviews, "memory", Memory))
        rows = unseal.rows(paging.where(Memory.objects.filter(tenant=actor.tenant), "uid", named))
    rivals, found = {each.uid: each for each in rows}, []
    for review in reviews:
        opposed = [rivals[uid] for uid in review.rivals]
        if review.memory.content.text and (hold := rules.hold_of(review.memory, codes[review.id], opposed)):
            found.append(Past(review, Decided(hold, review.choice)))
    return found


def _id_of(terms: Terms, actor: Actor) -> str:
    """It names the terms, so what is adopted is what was read. Keyed, since they hold user text."""
    said = json.dumps([actor.tenant.uid, vars(terms)], default=sorted)
    return hmac.digest(home.derived_key("suggestions"), said.encode(), "sha256").hex()[:16]
