"""Keeping what was revoked beside the keys, where a restore of the database does not reach it."""

import json
from collections.abc import Iterable, Iterator

from django.contrib.auth.models import User

from governance.models import (
    KEYRING,
    Credential,
    Event,
    EventType,
    Membership,
    Revocation,
    Rule,
    RuleStatus,
    Source,
    Tenant,
    Token,
    Webhook,
)
from governance.storage import authenticators, keyring, tenants, transactions

EVENTS = frozenset(
    {
        EventType.TOKEN_REVOKED,
        EventType.ROLE_CHANGED,
        EventType.PASSWORD_SET,
        EventType.PASSWORD_RESET,
        EventType.AUTHENTICATORS_CHANGED,
        EventType.SOURCE_SUSPENDED,
        EventType.SOURCE_RESUMED,
        EventType.WEBHOOK_CHANGED,
        EventType.RULE_RETIRED,
        EventType.RULE_STOPPED,
        EventType.POLICY_CHANGED,
    }
)
OF_THE_ACCOUNT = (Credential.PASSWORD, Credential.AUTHENTICATORS)  # one serves all of a user's tenants
# The settings whose older value could erase for good, or let someone in.
SAFEGUARDS = ("retention_days", "second_admin", "require_second_factor")
# A role, a password's hash, a user's authenticators, a safeguard's value, or whether a token, source,
# webhook or rule works. None where there is no such thing.
State = str | bool | float | None


def keep(tenant: Tenant, events: Iterable[Event]) -> None:
    """Call it under the tenant's lock, before the commit: a crash between the two then errs on the safe side.

    The state is read from the tables, as an event that came with an export speaks of another installation.
    """
    latest = {credential: event for event in events for credential in _changed_by(event) if credential[1]}
    if not latest:
        return
    rows = []
    for (kind, name), event in latest.items():
        row = Revocation(kind=kind, name=name, event_id=event.id, event_mac=bytes(event.mac))
        row.tenant_uid = "" if kind in OF_THE_ACCOUNT else tenant.uid
        row.sealed = keyring.wrapper().seal(json.dumps(current(tenant, kind, name)).encode(), row.place)
        rows.append(row)
    with keyring.reachable(), transactions.writing(KEYRING):
        for row in rows:
            Revocation.objects.filter(tenant_uid=row.tenant_uid, kind=row.kind, name=row.name).delete()
            row.save()


def _changed_by(event: Event) -> Iterator[tuple[str, str]]:
    if event.type == EventType.TOKEN_REVOKED:
        yield Credential.TOKEN, event.data.get("token", "")
    elif event.type == EventType.WEBHOOK_CHANGED:
        if event.data.get("new") == "removed":
            yield Credential.WEBHOOK, event.data.get("webhook", "")
    elif event.type in (EventType.SOURCE_SUSPENDED, EventType.SOURCE_RESUMED):
        yield Credential.SOURCE, event.source
    elif event.type in (EventType.RULE_RETIRED, EventType.RULE_STOPPED):
        yield Credential.RULE, event.data.get("rule", "")
    elif event.type == EventType.POLICY_CHANGED:
        changed = event.data.get("settings") or ()
        yield from ((Credential.SAFEGUARD, name) for name in SAFEGUARDS if name in changed)
    elif event.type == EventType.AUTHENTICATORS_CHANGED:
        yield Credential.AUTHENTICATORS, event.data.get("user", "")
    else:  # a role may come with a new user, and so with a password
        yield Credential.PASSWORD, event.data.get("user", "")
        if event.type == EventType.ROLE_CHANGED:
            yield Credential.AUTHENTICATORS, event.data.get("user", "")
            yield Credential.ROLE, event.data.get("user", "")


def current(tenant: Tenant, kind: str, name: str) -> State:
    if kind == Credential.TOKEN:
        return Token.objects.filter(tenant=tenant, uid=name, revoked_at=None).exists()
    if kind == Credential.SOURCE:
        return Source.objects.filter(tenant=tenant, name=name, suspended=False).exists()
    if kind == Credential.WEBHOOK:
        return Webhook.objects.filter(tenant=tenant, uid=name).exists()
    if kind == Credential.RULE:
        return Rule.objects.filter(tenant=tenant, uid=name, status=RuleStatus.ACTIVE).exists()
    if kind == Credential.SAFEGUARD:
        value: bool | float = getattr(tenants.policy(Tenant.objects.get(id=tenant.id)).settings, name)
        return value
    if kind == Credential.ROLE:
        held = Membership.objects.filter(tenant=tenant, user__username=name)
        return held.values_list("role", flat=True).first()
    if kind == Credential.AUTHENTICATORS:
        user = User.objects.filter(username=name).first()
        return authenticators.state(user) if user else None
    return User.objects.filter(username=name).values_list("password", flat=True).first()


def kept(row: Revocation) -> State:
    state: State = json.loads(keyring.wrapper().open(bytes(row.sealed), row.place))
    return state
