"""Changing a tenant's settings."""

import json
from collections.abc import Mapping
from typing import Any

from governance import inputs, limits
from governance.actions import second_admin
from governance.actions.change import Change, changing
from governance.errors import Forbidden, Invalid
from governance.models import EventType, Memory, Tenant
from governance.queries import commitments, paging
from governance.queries.actors import ADMINS, Actor
from governance.rules import decay, text
from governance.rules.policy import PER_PREFIX, PER_SOURCE, PRESETS, Policy, Settings
from governance.storage import sql, tenants


def set_policy(
    values: Mapping[str, Any], *, actor: Actor, source: str | None = None, prefix: str | None = None
) -> Policy:
    """Set values for the tenant, one source or one key prefix. None unsets; `preset` sets several."""
    actor.require(ADMINS, "change policy")
    with changing(actor=actor) as change:
        policy = apply(change, values, source=source, prefix=prefix)
    wanted = inputs.parse(Settings, {"second_admin": values.get("second_admin", True) or False})
    if policy.settings.second_admin and not wanted.second_admin:
        raise second_admin.Waiting  # after the commit, which records the wish
    return policy


def apply(
    change: Change,
    values: Mapping[str, Any],
    *,
    source: str | None = None,
    prefix: str | None = None,
    replayed: bool = False,
) -> Policy:
    tenant = Tenant.objects.get(id=change.tenant.id)
    old = tenants.policy(tenant)
    new, before, layer = _edited(old, values, source, prefix)
    weakened = before.get("second_admin") and not layer.get("second_admin")
    if weakened and not second_admin.agrees_to_switch_off(change):
        layer["second_admin"] = True
    changed = {
        name: layer.get(name) for name in sorted({*before, *layer}) if before.get(name) != layer.get(name)
    }
    if "retention_days" in changed:
        _require_no_lone_erasure(old.settings, changed["retention_days"], change.actor)
    if not changed:
        return old
    tenants.set_policy(tenant, new)
    change.save(tenant)
    _record(change, tenant, before, changed, source, prefix, replayed)
    if "half_life_days" in changed:
        _rank_again(tenant, new.settings.half_life_days)
    change.tenant.sealed_policy = tenant.sealed_policy
    return new


def proposed(
    old: Policy, values: Mapping[str, Any], *, source: str | None = None, prefix: str | None = None
) -> Policy:
    """What `set_policy` would make of it. Nothing is saved."""
    return _edited(old, values, source, prefix)[0]


def _edited(
    old: Policy, values: Mapping[str, Any], source: str | None, prefix: str | None
) -> tuple[Policy, dict[str, Any], dict[str, Any]]:
    """A copy, and the layer that was changed in it, before and after."""
    new = Policy.model_validate_json(old.model_dump_json())
    layer, allowed = _layer(new, source, prefix)
    before = dict(layer)
    for name, value in _expanded(values).items():
        if name not in allowed:
            raise Invalid(f"{name}: is not a setting here. Use one of: {', '.join(allowed)}")
        if value is None:
            layer.pop(name, None)
        else:
            layer[name] = inputs.parse(Settings, {name: value}).model_dump(mode="json")[name]
    for phrase in layer.get("injection_phrases", ()):
        inputs.checked_text("injection_phrases", phrase, limits.LABEL)
    new.sources = {name: each for name, each in new.sources.items() if each}
    new.prefixes = {name: each for name, each in new.prefixes.items() if each}
    return new, before, layer


def _require_no_lone_erasure(old: Settings, days: float | None, actor: Actor) -> None:
    """Or one admin could erase anything alone, by deleting it under a short retention."""
    shorter = days and not 0 < old.retention_days <= days
    if shorter and old.second_admin and not actor.is_operator:
        raise Forbidden(
            "retention_days: while erasures need a second admin, it can be switched on or shortened only "
            "with `memdocket policy`, or after both admins have switched `second_admin` off.",
            code="second_admin",
        )


def _layer(policy: Policy, source: str | None, prefix: str | None) -> tuple[dict[str, Any], tuple[str, ...]]:
    if source and prefix:
        raise Invalid("A setting belongs to a source or to a key prefix, not to both.")
    if source:
        return policy.sources.setdefault(inputs.checked_name("source", source), {}), PER_SOURCE
    if prefix:
        normal = text.normalise(inputs.checked_text("prefix", prefix, limits.KEY))
        return policy.prefixes.setdefault(normal, {}), PER_PREFIX
    return policy.tenant, tuple(Settings.model_fields)


def _expanded(values: Mapping[str, Any]) -> dict[str, Any]:
    preset = values.get("preset")
    if preset is not None and preset not in list(PRESETS):
        raise Invalid(f"preset: must be one of {', '.join(PRESETS)}")
    return PRESETS.get(preset or "", {}) | {name: value for name, value in values.items() if name != "preset"}


def _record(
    change: Change,
    tenant: Tenant,
    before: dict[str, Any],
    changed: dict[str, Any],
    source: str | None,
    prefix: str | None,
    replayed: bool,
) -> None:
    """Phrases and prefixes are typed text, so they go in the sealed reason and not in the ledger."""
    plain = {
        name: [before.get(name), value] for name, value in changed.items() if name != "injection_phrases"
    }
    typed = [f"Key prefix: {prefix}"] if prefix else []
    if "injection_phrases" in changed:
        typed.append(
            f"Injection phrases: {json.dumps(changed['injection_phrases'] or [], ensure_ascii=False)}"
        )
    note = change.note(inputs.fitted("\n".join(typed), limits.REASON))
    change.record(
        EventType.POLICY_CHANGED,
        note=note,
        commitment=commitments.to_policy(tenant),
        settings=plain,
        for_source=source,
        replayed=replayed or None,
    )


def _rank_again(tenant: Tenant, half_life: float) -> None:
    rows = Memory.objects.filter(tenant=tenant).only("importance", "grounding", "created_at", "pinned")
    for chunk in paging.chunks(rows, 5000):
        ranks = [
            (decay.rank(each.weight, each.created_at, half_life, each.pinned), each.id) for each in chunk
        ]
        sql.execute_many(f"UPDATE {Memory._meta.db_table} SET rank = %s WHERE id = %s", ranks)
