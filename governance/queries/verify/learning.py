"""Rules, their verdicts and spot checks, against the ledger. The events themselves are checked by now."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Model

from governance.models import AutomaticVerdict, Event, EventType, Rule, RuleStatus
from governance.queries import paging
from governance.queries.verify.audit import Audit
from governance.rules import learning

_ENDS = {EventType.RULE_RETIRED: RuleStatus.RETIRED, EventType.RULE_STOPPED: RuleStatus.STOPPED}
_VERDICTS = (EventType.RULE_APPLIED, EventType.SPOT_CHECK_DRAWN)
Columns = dict[str, Any]


@dataclass
class _Replayed:
    columns: Columns
    during: range  # the numbers of the events during which it was active


def check(audit: Audit) -> None:
    _check_verdicts(audit, _check_rules(audit))


def _chunks(audit: Audit, *kinds: str) -> Iterator[list[Event]]:
    for kind in kinds:
        yield from paging.chunks(Event.objects.filter(tenant=audit.tenant, type=kind))


def _events(audit: Audit, *kinds: str) -> Iterator[Event]:
    for chunk in _chunks(audit, *kinds):
        yield from chunk


def _compare(audit: Audit, what: str, stored: Columns | None, expected: Columns) -> None:
    if stored is None:
        audit.fail(what, "it is missing")
    for name, value in expected.items():
        if stored[name] != value:
            audit.fail(what, f"its {name.split('__')[0]} is {stored[name]!r}, but the ledger says {value!r}")


def _stored(audit: Audit, model: type[Model], expected: dict[str, Columns]) -> dict[str, Columns]:
    names = next(iter(expected.values()), {})
    rows = model._default_manager.filter(tenant=audit.tenant).values("uid", *names)
    return {row["uid"]: row for row in paging.where(rows, "uid", expected)}


def _check_rules(audit: Audit) -> dict[str, _Replayed]:
    rules = {}
    for event in _events(audit, EventType.RULE_ADDED):
        columns = event.data["terms"] | {"source__name": event.source, "note": event.note_id}
        columns |= {"added_by": event.actor, "added_at": event.at, "ended_by": "", "ended_at": None}
        columns |= {"status": RuleStatus.ACTIVE.value, "watched": False}
        rules[event.data["rule"]] = _Replayed(columns, range(event.seq, audit.head.size + 1))
    for event in _events(audit, EventType.RULE_WATCHED):
        rules[event.data["rule"]].columns["watched"] = event.data["watched"]
    for kind, status in _ENDS.items():
        for event in _events(audit, kind):
            rule = rules[event.data["rule"]]
            rule.columns |= {"status": status.value, "ended_by": event.actor, "ended_at": event.at}
            rule.during = range(rule.during.start, event.seq)
    stored = _stored(audit, Rule, {uid: rule.columns for uid, rule in rules.items()})
    for uid, rule in rules.items():
        _compare(audit, f"rule {uid}", stored.get(uid), rule.columns)
    if extra := set(Rule.objects.filter(tenant=audit.tenant).values_list("uid", flat=True)) - rules.keys():
        audit.fail(f"rule {min(extra)}", "no event accounts for it")
    return rules


def _check_verdicts(audit: Audit, rules: dict[str, _Replayed]) -> None:
    answers = {
        e.data["verdict"]: {
            "answer": e.data["answer"],
            "answered_by": e.actor,
            "answered_at": e.at,
            "note": e.note_id,
        }
        for e in _events(audit, EventType.SPOT_CHECK_ANSWERED)
    }
    reviews = {each.data["verdict"]: each.review_id for each in _events(audit, EventType.REOPENED)}
    unanswered, count = {"answer": "", "answered_by": "", "answered_at": None, "note": None}, 0
    for chunk in _chunks(audit, *_VERDICTS):
        expected = {}
        for event in chunk:
            data, uid = event.data, event.data["verdict"]
            expected[uid] = {
                **{name: data[name] for name in ("decider", "choice", "rivals", "draw")},
                **{"memory__uid": data["write"], "rule__uid": data.get("rule"), "at": event.at},
                **answers.get(uid, unanswered),
                "review": reviews.get(uid),
            }
        stored = _stored(audit, AutomaticVerdict, expected)
        for uid, columns in expected.items():
            _compare(audit, f"automatic verdict {uid}", stored.get(uid), columns)
        if audit.deep:
            _check_within_terms(audit, [each for each in chunk if "rule" in each.data], rules)
        count += len(chunk)
    if (rows := AutomaticVerdict.objects.filter(tenant=audit.tenant).count()) != count:
        audit.fail("automatic verdicts", f"there are {rows}, but the ledger says {count}")


def _check_within_terms(audit: Audit, applied: list[Event], rules: dict[str, _Replayed]) -> None:
    """No rule settled a write outside its life, its source or its reasons: so none cleared a tripwire."""
    births = Event.objects.filter(memory__tenant=audit.tenant, old_status="").exclude(new_status="")
    written = [each.data["write"] for each in applied]
    born = {each.entry["memory"]: each.data for each in paging.where(births, "memory__uid", written)}
    for event in applied:
        uid, birth = event.data["rule"], born[event.data["write"]]
        rule, reasons = rules[uid], learning.reasons_of(set(birth.get("codes", ())) - {"rule"})
        if not (
            birth.get("rule") == uid
            and event.seq in rule.during
            and event.source == rule.columns["source__name"]
            and reasons
            and reasons.issubset(rule.columns["reasons"])
        ):
            audit.fail(f"memory {event.data['write']}", f"rule {uid} settled it, and had no right to")
