"""Pieces of the pages of rules and spot checks: `{% load learning %}`."""

from typing import Any

from django import template

from governance.queries.learning import rules

register = template.Library()

_DONE = {"new": "Kept the new", "old": "Kept the old", "both": "Kept both"}
_DONE_UNOPPOSED = {"new": "Accepted", "old": "Rejected"}
_TO_DO_UNOPPOSED = {"new": "accept it", "old": "reject it"}
_TO_DO = {"new": "keep the new", "old": "keep the old", "both": "keep both", "neither": "keep neither"}
_KEYS = {"new": "n", "old": "o", "both": "b", "neither": "x"}  # as in a review


@register.filter
def key(choice: str) -> str:
    return _KEYS[choice]


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{round(100 * share, 1):g}%"


@register.filter
def done(choice: str, rivals: list[Any]) -> str:
    return (_DONE if rivals else _DONE_UNOPPOSED)[choice]


@register.filter
def to_do(choice: str, rivals: list[Any]) -> str:
    return (_TO_DO if rivals else _TO_DO_UNOPPOSED)[choice]


@register.inclusion_tag("learning/stopped.html", takes_context=True)
def stopped_rules(context: template.Context) -> dict[str, Any]:
    return {"stopped": rules.lately_stopped(actor=context["actor"])}
