"""After a restore, what was revoked stays revoked, and a safeguard stays up. Nothing is granted again."""

import math

from django.contrib.auth.models import User

from governance.actions import policy
from governance.actions.accounts.change import changing_account
from governance.actions.change import Change, changing
from governance.actions.learning import rules
from governance.actions.reviews import assign
from governance.models import (
    DEFAULT_TENANT,
    Credential,
    Event,
    EventType,
    Membership,
    Revocation,
    Role,
    Rule,
    RuleStatus,
    Source,
    Tenant,
    Token,
    Webhook,
)
from governance.queries import actors
from governance.queries.paging import where
from governance.storage import authenticators, keyring, revocations
from governance.storage.revocations import State


def replay() -> int:
    """Carry out the revocations that the keyring knows and the ledger does not. Returns how many."""
    with keyring.reachable():
        recorded = list(Revocation.objects.order_by("id").defer("sealed"))
    if not recorded:
        _keep_earlier_ones()
    # These go first: to change a role also records the account as it then stands.
    recorded.sort(key=lambda row: row.kind not in revocations.OF_THE_ACCOUNT)
    events = where(Event.objects.only("mac"), "id", {row.event_id for row in recorded})
    known = {bytes(event.mac) for event in events}
    return sum(_again(row) for row in recorded if bytes(row.event_mac) not in known)


def _keep_earlier_ones() -> None:
    """Release 1 recorded them in the ledger alone."""
    cut_off = (Token.objects.exclude(revoked_at=None), Source.objects.filter(suspended=True))
    if not (User.objects.exists() or any(each.exists() for each in cut_off)):
        return  # spares every start of such an installation a search of its ledger
    for tenant in Tenant.objects.order_by("id"):
        with changing(actor=actors.system(tenant)):
            events = Event.objects.filter(tenant=tenant, type__in=revocations.EVENTS)
            revocations.keep(tenant, events.order_by("id"))


def _again(row: Revocation) -> bool:
    if (tenant := _tenant_of(row)) is None:
        return False
    if row.kind == Credential.AUTHENTICATORS:
        return _authenticators_again(row, tenant)
    with changing(actor=actors.system(tenant)) as change:
        with keyring.reachable():  # read again: a running server may have changed it since
            latest = Revocation.objects.filter(id=row.id).first()
        if latest is None:
            return False
        kept, restored = revocations.kept(latest), revocations.current(tenant, row.kind, row.name)
        if not _is_outdated(row.kind, row.name, restored, kept):
            return False
        _revoke(change, row.kind, row.name, kept)
    return True


def _authenticators_again(row: Revocation, tenant: Tenant) -> bool:
    """The latest set is put in place whole. Only to remove some could leave a password on its own."""
    if not User.objects.filter(username=row.name).exists():
        return False
    system = actors.system(tenant)
    with changing_account(row.name) as account:
        with keyring.reachable():
            latest = Revocation.objects.filter(id=row.id).first()
        kept = revocations.kept(latest) if latest else None
        if not isinstance(kept, str) or kept == authenticators.state(account.user):
            return False
        authenticators.put_back(account.user, kept)
        account.end_sign_ins()
        if account.user.memberships.exists():
            account.record_authenticators(system.name, "restored", replayed=True)
        else:
            account.within(system).record(EventType.AUTHENTICATORS_CHANGED, user=row.name, replayed=True)
    return True


def _tenant_of(row: Revocation) -> Tenant | None:
    if row.kind not in revocations.OF_THE_ACCOUNT:
        return Tenant.objects.filter(uid=row.tenant_uid).first()
    theirs = Tenant.objects.filter(memberships__user__username=row.name).order_by("id")
    return theirs.first() or Tenant.objects.filter(name=DEFAULT_TENANT).first()


def _is_outdated(kind: str, name: str, restored: State, kept: State) -> bool:
    if kind == Credential.SAFEGUARD:
        return _care(name, kept) > _care(name, restored)
    if not restored or restored == kept:
        return False
    if kind == Credential.ROLE:
        return kept != Role.ADMIN
    return kind != Credential.PASSWORD or kept is not None


def _care(safeguard: str, value: State) -> float:
    """More is safer. A retention of 0 days keeps everything."""
    return float(value or (math.inf if safeguard == "retention_days" else 0))


def _revoke(change: Change, kind: str, name: str, kept: State) -> None:
    if kind == Credential.TOKEN:
        token = Token.objects.get(tenant=change.tenant, uid=name)
        token.revoked_at = change.now
        change.save(token)
        change.record(EventType.TOKEN_REVOKED, source=token.source, token=name, replayed=True)
    elif kind == Credential.SOURCE:
        source = Source.objects.get(tenant=change.tenant, name=name)
        source.suspended = True
        change.save(source)
        change.record(EventType.SOURCE_SUSPENDED, source=source, replayed=True)
    elif kind == Credential.WEBHOOK:
        Webhook.objects.filter(tenant=change.tenant, uid=name).delete()
        change.record(EventType.WEBHOOK_CHANGED, webhook=name, new="removed", replayed=True)
    elif kind == Credential.RULE:
        rule = Rule.objects.get(tenant=change.tenant, uid=name)
        rules.end(change, rule, RuleStatus.RETIRED)  # even if it had stopped: those spot checks are lost
        change.record(EventType.RULE_RETIRED, source=rule.source, rule=name, replayed=True)
    elif kind == Credential.SAFEGUARD:
        policy.apply(change, {name: kept}, replayed=True)
    elif kind == Credential.ROLE:
        held = Membership.objects.filter(tenant=change.tenant, user__username=name)
        change.record(EventType.ROLE_CHANGED, user=name, old=held.get().role, new=kept, replayed=True)
        if kept:
            held.update(role=kept)
        else:
            held.delete()
        assign.end_lapsed(change)
    else:
        User.objects.filter(username=name).update(password=kept)
        change.record(EventType.PASSWORD_SET, user=name, replayed=True)
