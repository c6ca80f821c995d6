"""Automatic verdicts: a rule's, those drawn for a spot check, and the error rates that the checks give."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, QuerySet

from governance import clock
from governance.errors import NotFound
from governance.models import (
    AutomaticVerdict,
    CheckAnswer,
    Choice,
    Decider,
    Draw,
    Memory,
    Note,
    Review,
    Rule,
    Status,
)
from governance.queries import paging, unseal
from governance.queries.actors import Actor
from governance.queries.learning import rules
from governance.queries.paging import Page
from governance.rules.learning import ErrorRate


@dataclass
class Settled:
    """A verdict with all that a person needs to judge it."""

    verdict: AutomaticVerdict
    rivals: list[Memory]

    @property
    def memory(self) -> Memory:
        return self.verdict.memory

    @property
    def stands(self) -> bool:
        return stands(self.verdict, clock.now())


def stands(verdict: AutomaticVerdict, now: datetime) -> bool:
    """Its write is where the verdict left it, so it can be reopened."""
    memory = verdict.memory
    if verdict.review_id or (memory.expires_at and memory.expires_at <= now):
        return False
    if verdict.choice == Choice.OLD:
        return memory.status in (Status.REJECTED, Status.SUPERSEDED)
    return memory.status == Status.ACTIVE


def _checks(actor: Actor) -> QuerySet[AutomaticVerdict]:
    rules.require_reader(actor)
    return AutomaticVerdict.objects.filter(tenant=actor.tenant).exclude(draw="")


def _open(actor: Actor) -> QuerySet[AutomaticVerdict]:
    """An erased write cannot be judged any more."""
    return _checks(actor).filter(answer="").exclude(memory__status=Status.ERASED)


def open_count(*, actor: Actor) -> int:
    return _open(actor).count()


def next_check(*, actor: Actor) -> str | None:
    """The newest, since a source that has turned bad shows there first."""
    others = _open(actor).exclude(memory__source__name=actor.name)
    return others.order_by("-id").values_list("uid", flat=True).first()


def find_check(uid: str, *, actor: Actor) -> Settled:
    if not (found := _settled(_checks(actor).filter(uid=uid), actor)):
        raise NotFound("There is no such spot check.")
    return found[0]


def checks(
    status: str = "open", *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Settled]:
    """Newest first. `status` is open, right or wrong."""
    rows = _open(actor) if status == "open" else _checks(actor).filter(answer=status)
    page = paging.by_id(rows, limit, cursor, newest_first=True)
    return Page(_settled(page.items, actor), page.next)


def of_rule(
    rule: Rule, *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Settled]:
    rules.require_reader(actor)
    page = paging.by_id(rule.verdicts.all(), limit, cursor, newest_first=True)
    return Page(_settled(page.items, actor), page.next)


def _settled(verdicts: Iterable[AutomaticVerdict], actor: Actor) -> list[Settled]:
    found = list(verdicts)
    unseal.memories(unseal.attach(found, "memory", Memory))
    unseal.rows(unseal.attach(found, "note", Note))
    unseal.attach(found, "review", Review)
    rules.opened(set(unseal.attach(found, "rule", Rule)))
    named = {uid for each in found for uid in each.rivals}
    rows = unseal.memories(paging.where(Memory.objects.filter(tenant=actor.tenant), "uid", named))
    rivals = {each.uid: each for each in rows}
    return [Settled(each, [rivals[uid] for uid in each.rivals]) for each in found]


def error_rates(since: datetime, *, actor: Actor) -> dict[Decider, ErrorRate]:
    """Of the verdicts since then. A watched rule's further checks are left out: they would skew the rate."""
    sample = _checks(actor).filter(draw=Draw.SAMPLE, answer__in=CheckAnswer.values, at__gte=since)
    counts = {(by, said): n for by, said, n in sample.values_list("decider", "answer").annotate(Count("id"))}
    found = {}
    for decider in Decider:
        right, wrong = (counts.get((decider.value, each), 0) for each in CheckAnswer.values)
        found[decider] = ErrorRate(right + wrong, wrong)
    return found
