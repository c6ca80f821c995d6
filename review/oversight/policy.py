"""Policy for the tenant, for one source and for one key prefix. The forms are made from `Settings`."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from governance import inputs
from governance.actions.policy import set_policy
from governance.actions.policy_trial import Proposed, try_policy
from governance.actions.policy_trial.report import ASSUMED
from governance.errors import Invalid
from governance.queries import paging, sources
from governance.queries.actors import ADMINS, OVERSEERS, Actor
from governance.rules.policy import AUTOMATIC, PER_PREFIX, PER_SOURCE, PRESETS, Settings
from review import addresses
from review.access import console
from review.oversight.common import lines, page, posted, refusals_on, split
from review.templatetags.console import label

_SCHEMA: dict[str, dict[str, Any]] = Settings.model_json_schema()["properties"]
_GROUPS = {
    "Conflicts": ("conflict", "trust_gap", "own_updates", "contradictions", "write_arbitration"),
    "Evidence": ("require_evidence", "unsupported", "model_support"),
    "Tripwires and limits": (
        "burst_limit",
        "burst_window_seconds",
        "rate_limit",
        "open_review_limit",
        "injection_phrases",
        "personal_data",
    ),
    "Spot checks": ("spot_check_rate",),
    "Reviews": ("review_deadline_hours", "queue_behind_hours", "queue_behind_reviews"),
    "Sign-in": ("require_second_factor",),
}
# Whatever is not placed above, so that a new setting cannot be missing from the page.
_GROUPS["Time and erasure"] = tuple(
    name for name in _SCHEMA if not any(name in names for names in _GROUPS.values())
)

# Where a setting's name or a choice's code does not explain itself.
_LABELS = {
    "conflict": "Key conflicts",
    "unsupported": "Unsupported claims",
    "burst_window_seconds": "Burst window (seconds)",
    "reservation_seconds": "Reservation (seconds)",
    "half_life_days": "Half-life (days)",
    "review_deadline_hours": "Review deadline (hours)",
    "queue_behind_hours": "Behind after (hours)",
    "queue_behind_reviews": "Behind above (open reviews)",
    "erasure_deadline_days": "Erasure deadline (days)",
    "retention_days": "Retention (days)",
}
_MEANINGS = {
    "manual": "hold for a reviewer",
    "trust": "a clear lead wins, else hold",
    "overwrite": "the new text wins",
    "hold": "a reviewer decides",
    "supersede": "the new text wins",
    "flag": "admit, and mark the pair",
    "off": "no evidence is needed",
    "quote": "any quoted words",
    "document": "a quote from a stored document",
    "review": "hold for a reviewer",
}
_OWN_MEANINGS = {
    "personal_data": {"off": "it is not looked for", "refuse": "nothing of it is stored"},
    "model_support": {"off": "no model is asked"},
}


class PolicyForm(forms.Form):
    """With `inherited`, a field may be left empty to take that value."""

    def __init__(
        self, data: Any, names: Sequence[str], values: dict[str, Any], inherited: Settings | None = None
    ) -> None:
        initial = {
            name: "\n".join(value) if isinstance(value, tuple) else value for name, value in values.items()
        }
        super().__init__(data, initial=initial)
        self.fields = {name: _field(name, inherited) for name in names}

    def changes(self) -> dict[str, Any]:
        """Only what this admin changed, so that a page left open does not undo another's work."""
        values = {name: self.cleaned_data[name] for name in self.changed_data}
        return {
            name: split(value) if _SCHEMA[name].get("type") == "array" else None if value == "" else value
            for name, value in values.items()
        }


class BurstLimitField(forms.CharField):
    """A whole number, or the word for the automatic check."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").lower()

    def validate(self, value: str) -> None:
        try:
            Settings.model_validate({"burst_limit": value or AUTOMATIC})
        except ValueError:
            raise forms.ValidationError(f"Enter {AUTOMATIC}, or a whole number up to 1,000,000.") from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.to_python(initial) != self.to_python(data)


def _choices(name: str) -> list[tuple[str, str]]:
    meanings = _MEANINGS | _OWN_MEANINGS.get(name, {})
    return [
        (code, f"{label(code)}: {meanings[code]}" if code in meanings else label(code))
        for code in _SCHEMA[name]["enum"]
    ]


def _field(name: str, inherited: Settings | None) -> forms.Field:
    schema = _SCHEMA[name]
    shared: dict[str, Any] = {
        "label": _LABELS.get(name) or label(name),
        "help_text": schema["description"],
        "show_hidden_initial": True,
    }
    if schema.get("type") == "boolean":
        return forms.BooleanField(required=False, **shared)
    if schema.get("type") == "array":
        shared["help_text"] += " One on each line."
        return forms.CharField(required=False, widget=lines(), **shared)
    as_tenant = inherited and f"As the tenant: {str(getattr(inherited, name)).replace('_', ' ')}"
    if "enum" in schema:
        choices = [("", as_tenant)] * bool(inherited) + _choices(name)
        return forms.ChoiceField(choices=choices, required=not inherited, **shared)
    if name == "burst_limit":
        placeholder = forms.TextInput({"placeholder": as_tenant or AUTOMATIC})
        return BurstLimitField(required=False, widget=placeholder, **shared)
    kind = forms.IntegerField if schema["type"] == "integer" else forms.FloatField
    widget = forms.NumberInput({"placeholder": as_tenant} if as_tenant else {})
    return kind(
        required=not inherited,
        widget=widget,
        min_value=schema.get("minimum"),
        max_value=schema.get("maximum"),
        **shared,
    )


class PrefixForm(forms.Form):
    key_prefix = forms.CharField(label="Key prefix", help_text="Such as billing/. The longest match wins.")
    conflict = forms.ChoiceField(label=_LABELS["conflict"], choices=_choices("conflict"))


def _paged(layers: dict[str, Any], cursor: str | None) -> paging.Page[tuple[str, Any]]:
    """The cursor is the last name, sealed, so that no key prefix stands in a URL."""
    after = (addresses.unseal(cursor) or {}).get("name", "") if cursor else ""
    rest = sorted(each for each in layers.items() if each[0] > after)
    shown = rest[: paging.DEFAULT_LIMIT]
    return paging.Page(shown, addresses.seal({"name": shown[-1][0]}) if len(rest) > len(shown) else None)


def _saved(request: HttpRequest, changed: bool, *to: str) -> HttpResponse:
    messages.success(request, "Saved. The change is in the audit log." if changed else "Nothing was changed.")
    return redirect(*to)


def _tried(values: dict[str, Any], actor: Actor, **layer: str) -> dict[str, Any]:
    proposed = inputs.parse(Proposed, {"settings": values, **layer})
    return {"trial": try_policy(proposed, actor=actor), "assumed": ASSUMED}


def _with_preset(request: HttpRequest, name: str) -> Any:
    """The form as it was sent, with the preset's values in their fields."""
    if name not in PRESETS:
        raise Invalid(f"preset: must be one of {', '.join(PRESETS)}")
    data = request.POST.copy()
    for setting, value in PRESETS[name].items():
        data[setting] = str(value)
    return data


@console(get=OVERSEERS, post=ADMINS)
def tenant(request: HttpRequest, actor: Actor) -> HttpResponse:
    values, preset, tried = actor.policy.settings.model_dump(), request.POST.get("preset"), {}
    form = PolicyForm(_with_preset(request, preset) if preset else posted(request), list(_SCHEMA), values)
    if form.is_valid() and not preset:
        with refusals_on(form):
            if "try" not in request.POST:
                set_policy(form.changes(), actor=actor)
                return _saved(request, form.has_changed(), "settings")
            tried = _tried(form.changes(), actor)
    return page(
        request,
        "policy",
        form=form,
        filled_in=preset,
        unsaved=[form[name].label for name in form.changed_data] if form.is_bound else [],
        groups=[(title, [form[name] for name in names]) for title, names in _GROUPS.items()],
        presets=[(name, each, each.items() <= values.items()) for name, each in PRESETS.items()],
        **tried,
    )


@console(get=OVERSEERS, post=ADMINS)
def overrides(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, tried = PrefixForm(posted(request)), {}
    if form.is_valid():
        values, prefix = {"conflict": form.cleaned_data["conflict"]}, form.cleaned_data["key_prefix"]
        with refusals_on(form):
            if "try" not in request.POST:
                set_policy(values, prefix=prefix, actor=actor)
                return _saved(request, True, "overrides")
            tried = _tried(values, actor, prefix=prefix)
    policy = actor.policy
    return page(
        request,
        "overrides",
        form=form,
        by_source=_paged(policy.sources, request.GET.get("sources")),
        by_prefix=_paged(policy.prefixes, request.GET.get("prefixes")),
        **tried,
    )


@console(get=(), post=ADMINS)
def remove_prefix(request: HttpRequest, actor: Actor) -> HttpResponse:
    if not (prefix := request.POST.get("prefix")):  # an empty one would mean the tenant's own setting
        raise Invalid("prefix: is needed")
    set_policy(dict.fromkeys(PER_PREFIX), prefix=prefix, actor=actor)
    return _saved(request, True, "overrides")


def _require_known(name: str, actor: Actor) -> None:
    if name not in actor.policy.sources:  # the command line can set policy for a source before it exists
        sources.find(name, actor=actor)


@console(get=(), post=ADMINS)
def remove_source(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    _require_known(name, actor)
    set_policy(dict.fromkeys(PER_SOURCE), source=name, actor=actor)
    return _saved(request, True, "overrides")


@console(get=OVERSEERS, post=ADMINS)
def of_source(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    policy = actor.policy
    _require_known(name, actor)
    form = PolicyForm(posted(request), PER_SOURCE, policy.sources.get(name, {}), policy.settings)
    tried = {}
    if form.is_valid():
        with refusals_on(form):
            if "try" not in request.POST:
                set_policy(form.changes(), source=name, actor=actor)
                return _saved(request, form.has_changed(), "overrides")
            tried = _tried(form.changes(), actor, source=name)
    return page(request, "source_policy", form=form, name=name, **tried)
