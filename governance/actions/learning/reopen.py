"""Taking an automatic verdict back: its write goes to the queue, and what it replaced returns."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from governance import clock, judges
from governance.actions.activation import Activation, key_conflict
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.open import open_review
from governance.errors import Conflict
from governance.models import (
    AutomaticVerdict,
    CheckAnswer,
    Choice,
    Decider,
    EventType,
    Memory,
    Note,
    Review,
    RuleStatus,
    Status,
)
from governance.queries import paging, rollbacks, unseal
from governance.queries.actors import ADMINS, Actor
from governance.queries.learning import rules, verdicts
from governance.queries.neighbours import Lookups
from governance.rules.learning import REASON_OF
from governance.rules.reasons import Reason
from governance.rules.text import normalise
from governance.storage import opened

LIMIT = 200  # in one call
_BY = {Decider.TRUST.value: "Trust", Decider.MODEL.value: "A model"}


@dataclass
class Reopened:
    reopened: int = 0
    left: int = 0  # found right, reopened before, or since replaced, removed or expired
    more: bool = False


def all_of(uid: str, since: datetime | None = None, *, actor: Actor) -> Reopened:
    """Newest first, so that a chain of updates unwinds. Each commits alone, and writers wait for one."""
    actor.require(ADMINS, "reopen what a rule settled")
    rule, done = rules.find(uid, actor=actor), Reopened()
    if rule.status == RuleStatus.ACTIVE:
        raise Conflict("The rule is still settling writes. Retire it first.", code="rule_active")
    rows = rule.verdicts.filter(at__gte=since) if since else rule.verdicts.all()
    page: paging.Page[AutomaticVerdict] | None = None
    while page is None or page.next:
        page = paging.by_id(
            rows.select_related("memory"), LIMIT, page.next if page else None, newest_first=True
        )
        returned: set[str] = set()
        for verdict in page.items:
            before = done.reopened
            stands = verdicts.stands(verdict, clock.now()) or verdict.memory.uid in returned
            if stands and verdict.answer != CheckAnswer.RIGHT:
                if done.reopened == LIMIT:
                    done.more = True
                    return done
                comparison = Comparison(judges.models(urgent=False), actor)
                with suppress(Conflict), opened.not_shown():
                    comparison.run(partial(_one, verdict.id, comparison))
                    done.reopened += 1
                    returned.update(verdict.rivals)
            done.left += done.reopened == before
    return done


def _one(verdict_id: int, comparison: Comparison, change: Change) -> None:
    verdict = AutomaticVerdict.objects.select_related("memory", "rule").get(id=verdict_id)
    unseal.memories([verdict.memory])
    if verdict.answer == CheckAnswer.RIGHT or not verdicts.stands(verdict, change.now):
        raise Conflict("The write has been checked or has changed since.")
    reopen(change, verdict, comparison, None)


def reopen(change: Change, verdict: AutomaticVerdict, comparison: Comparison, note: Note | None) -> Review:
    """For a verdict that stands, read under this change's lock."""
    memory = verdict.memory
    named = Memory.objects.filter(tenant=change.tenant).exclude(status=Status.ERASED)
    rivals = unseal.memories(paging.where(named, "uid", verdict.rivals))
    verdict.review = review = open_review(change, memory, _reasons(verdict, rivals))
    change.save(verdict)
    memory.admitted, memory.supersedes = False, [each.uid for each in rivals]
    memory.superseded_by = memory.removed_by = ""
    change.move(
        memory,
        Status.PENDING,
        EventType.REOPENED,
        review=review,
        note=note,
        verdict=verdict.uid,
        rule=verdict.rule and verdict.rule.uid,
    )
    change.flush()
    if verdict.choice == Choice.NEW:
        _bring_back(change, comparison, [each for each in rivals if each.superseded_by == memory.uid])
    return review


def _bring_back(change: Change, comparison: Comparison, replaced: list[Memory]) -> None:
    covered = rollbacks.covered(replaced, change.tenant)
    lookups = [
        Lookups(each, returns=True)
        for each in replaced
        if each.status == Status.SUPERSEDED
        and each.uid not in covered
        and not (each.expires_at and each.expires_at <= change.now)
    ]
    activation = Activation.of(change, comparison, lookups)
    for each in lookups:
        if not (found := activation.check(each)).twins:
            activation.bring_back(each.memory, activation.since_it_left(each.memory, found), None)
    change.flush()


def _reasons(verdict: AutomaticVerdict, rivals: list[Memory]) -> list[Reason]:
    """No rule settles `reopened`, so none learns from it either: these are no fair sample."""
    by = f"Rule {verdict.rule.uid}" if verdict.rule else _BY[verdict.decider]
    reasons = [Reason("reopened", f"{by} settled this write, and a person has reopened it.")]
    key = normalise(verdict.memory.content.key or "")
    for rival in rivals:
        same_key = key and key == normalise(rival.content.key or "")
        met = Reason("contradiction", "It was found to conflict with this memory.", other=rival)
        reasons.append(key_conflict(rival) if same_key else met)
    codes = verdict.memory.events.earliest("id").data.get("codes", ())
    doubts = [code for code in codes if REASON_OF.get(code) in ("model_paraphrase", "unsupported")]
    return reasons + [Reason(code, "No rule could prove it from its evidence.") for code in doubts]
