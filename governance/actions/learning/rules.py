"""Adopting, writing and retiring rules. `write/by_rule.py` applies them."""

from typing import Literal, Self

from pydantic import Field, model_validator

from governance import inputs
from governance.actions.change import Change, changing
from governance.errors import Conflict, Invalid
from governance.models import UNSCOPED, EventType, Memory, Note, Rule, RuleStatus, Source
from governance.queries.actors import ADMINS, Actor
from governance.queries.learning import rules, suggestions
from governance.rules import learning
from governance.rules.learning import Terms

MOST_ACTIVE = 200  # each is read when a write would be held


class NewRule(inputs.Input):
    source: str = Field(pattern=rf"^{inputs.NAME_PATTERN}$")
    reasons: list[Literal["contradiction", "key_conflict", "model_paraphrase", "unsupported"]] = Field(
        min_length=1, max_length=4, description="A write that is held for any other reason stays held."
    )
    choice: Literal["new", "old", "both"]
    against: Literal["own", "others", "any"] = Field("any", description="Whose memories the write opposes.")
    category: inputs.Label | None = None
    kind: inputs.Label | None = Field(None, description="The write's `source_kind`.")
    key: inputs.Key | None = None
    key_prefix: inputs.Key | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        given = [each for each in (self.category, self.kind, self.key, self.key_prefix) if each]
        if len(given) > 1:
            raise ValueError("Give at most one of category, kind, key and key_prefix.")
        if given and not self._labels:
            raise ValueError("The category, kind or key holds only invisible characters.")
        if learning.CONFLICTS.isdisjoint(self.reasons):
            if self.choice == "both":
                raise ValueError("choice: only a contradiction or a key conflict has two sides to keep")
            if self.against != "any":
                raise ValueError("against: only a contradiction or a key conflict opposes a memory")
        return self

    @property
    def _labels(self) -> dict[str, str]:
        return learning.labels_of(
            category=self.category, kind=self.kind, key=self.key, key_prefix=self.key_prefix
        )

    @property
    def terms(self) -> Terms:
        label, value = next(iter(self._labels.items()), ("", ""))
        return Terms(self.source, frozenset(self.reasons), self.against, self.choice, label, value)


def add(wanted: NewRule, *, actor: Actor) -> Rule:
    actor.require(ADMINS, "write rules")
    with changing(actor=actor) as change:
        return _add(change, wanted.terms, UNSCOPED, None)


def adopt(uid: str, *, actor: Actor) -> Rule:
    actor.require(ADMINS, "adopt rules")
    found = suggestions.find(uid, actor=actor)
    # A label that only one scope has used is that scope's text, and is erased with it.
    scopes = {each.review.memory.scope for each in found.matching}
    with changing(actor=actor) as change:
        if Memory.objects.get(id=found.matching[0].review.memory_id).is_erased:
            raise Conflict("An erasure has changed the suggestion. Look at it again.", code="stale_version")
        return _add(change, found.terms, scopes.pop() if len(scopes) == 1 else UNSCOPED, found)


def _add(change: Change, terms: Terms, scope: int, learnt: suggestions.Backtest | None) -> Rule:
    source = Source.objects.filter(tenant=change.tenant, name=terms.source).first()
    if source is None:
        raise Invalid(f"source: there is no source {terms.source}")
    standing = rules.active(change.tenant)
    if same := next((each for each in standing if each.terms == terms), None):
        raise Conflict(f"Rule {same.uid} says this already.", code="duplicate")
    if len(standing) >= MOST_ACTIVE:
        raise Conflict(f"The limit of {MOST_ACTIVE} active rules is reached. Retire one.", code="rule_limit")
    rule = Rule(
        source=source,
        reasons=sorted(terms.reasons),
        against=terms.against,
        choice=terms.choice,
        label=terms.label,
        note=_label_note(change, terms, scope),
        learnt=learnt is not None,
        added_by=change.actor.name,
        added_at=change.now,
    )
    change.add(rule)
    change.record(
        EventType.RULE_ADDED,
        source=source,
        note=rule.note,
        rule=rule.uid,
        terms={name: getattr(rule, name) for name in ("reasons", "against", "choice", "label", "learnt")},
        matched=learnt and learnt.matched,
        agreed=learnt and learnt.agreed,
    )
    return rule


def _label_note(change: Change, terms: Terms, scope: int) -> Note | None:
    try:
        return change.note(terms.value, Memory(scope=scope) if scope != UNSCOPED else None)
    except Invalid as problem:
        cause = problem.message.removeprefix("reason: ")
        raise Invalid(f"{terms.label}: {cause}", code=problem.code) from None


def retire(uid: str, reason: str = "", *, actor: Actor) -> Rule:
    """What it settled stays as it is, until `reopen.all_of` is asked."""
    actor.require(ADMINS, "retire rules")
    with changing(actor=actor) as change:
        rule = rules.find(uid, actor=actor)
        if rule.status != RuleStatus.ACTIVE:
            raise Conflict(f"The rule is {rule.status} already.", code=f"already_{rule.status}")
        end(change, rule, RuleStatus.RETIRED)
        change.record(EventType.RULE_RETIRED, source=rule.source, note=change.note(reason), rule=rule.uid)
    return rule


def end(change: Change, rule: Rule, status: RuleStatus) -> None:
    """The caller records the event."""
    rule.status, rule.ended_by, rule.ended_at = status, change.actor.name, change.now
    change.save(rule)
