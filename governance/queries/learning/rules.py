"""Reading rules, and putting a held write in the form that they match."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db.models import Count, QuerySet

from governance import clock
from governance.errors import Forbidden, NotFound
from governance.models import AutomaticVerdict, CheckAnswer, Memory, Note, Rule, RuleStatus, Source, Tenant
from governance.queries import paging, unseal
from governance.queries.actors import STAFF, Actor
from governance.queries.paging import Page
from governance.rules import learning, passages, repeats
from governance.rules.learning import ErrorRate, Hold

_NEWS_FOR = timedelta(days=7)


def require_reader(actor: Actor) -> None:
    actor.require(STAFF, "read rules and spot checks")
    if actor.scope:
        raise Forbidden("Rules and spot checks span scopes, and this token has one.", code="scope_bound")


def hold_of(memory: Memory, codes: Iterable[str], rivals: Sequence[Memory]) -> Hold | None:
    """None if no rule may settle it."""
    content, reasons = memory.content, learning.reasons_of(codes)
    if reasons is None or bool(rivals) != bool(reasons & learning.CONFLICTS):
        return None
    if any(repeats.same_text(each.content.text, content.text) for each in rivals):
        return None
    own = all(each.source_id == memory.source_id for each in rivals)
    return Hold(
        memory.source.name,
        reasons,
        ("own" if own else "others") if rivals else "",
        learning.labels_of(category=content.category, kind=content.source_kind, key=content.key),
        guarded=any(_is_guarded(each, "contradiction" in reasons) for each in rivals),
    )


def _is_guarded(rival: Memory, contradicted: bool) -> bool:
    """A person wrote or pinned it, or more of it would go than is contradicted."""
    return rival.pinned or rival.by_person or (contradicted and not passages.is_one_fact(rival.content.text))


def opened(rules: Iterable[Rule]) -> list[Rule]:
    found = list(rules)
    unseal.attach(found, "source", Source)
    unseal.rows(unseal.attach(found, "note", Note))
    return found


def active(tenant: Tenant) -> list[Rule]:
    return opened(Rule.objects.filter(tenant=tenant, status=RuleStatus.ACTIVE).order_by("id"))


def _visible(actor: Actor) -> QuerySet[Rule]:
    require_reader(actor)
    return Rule.objects.filter(tenant=actor.tenant)


def find(uid: str, *, actor: Actor) -> Rule:
    if not (found := opened(_visible(actor).filter(uid=uid))):
        raise NotFound("There is no such rule.")
    return found[0]


def listed(
    status: str | None = None, *, actor: Actor, limit: int = paging.DEFAULT_LIMIT, cursor: str | None = None
) -> Page[Rule]:
    """Newest first."""
    rows = _visible(actor).filter(status=status) if status else _visible(actor)
    page = paging.by_id(rows, limit, cursor, newest_first=True)
    return Page(opened(page.items), page.next)


def lately_stopped(*, actor: Actor) -> list[Rule]:
    since = clock.now() - _NEWS_FOR
    return opened(
        _visible(actor).filter(status=RuleStatus.STOPPED, ended_at__gte=since).order_by("-ended_at")
    )


def records(rules: Sequence[Rule]) -> list[tuple[Rule, int, ErrorRate]]:
    """Each rule with how many writes it settled, and what its spot checks found."""
    rows = AutomaticVerdict.objects.filter(rule__in=rules).values_list("rule", "answer").annotate(Count("id"))
    counts = {(rule, answer): count for rule, answer, count in rows}
    found = []
    for rule in rules:
        rest, right, wrong = (counts.get((rule.id, each), 0) for each in ("", *CheckAnswer.values))
        found.append((rule, rest + right + wrong, ErrorRate(right + wrong, wrong)))
    return found
