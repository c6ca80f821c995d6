"""Who may do what, against the ledger: tokens, roles, suspensions, settings and webhooks."""

from dataclasses import dataclass, field
from typing import Any

from governance import clock
from governance.models import Authenticator, Event, EventType, Membership, Source, Tenant, Token
from governance.queries import commitments, paging
from governance.queries.verify import webhooks
from governance.queries.verify.audit import Audit
from governance.storage import authenticators


@dataclass
class Replay:
    tokens: dict[str, dict[str, Any]] = field(default_factory=dict)
    roles: dict[str, str | None] = field(default_factory=dict)  # by user
    authenticators: dict[str, str | None] = field(default_factory=dict)  # by user, the commitment
    suspended: dict[str, bool] = field(default_factory=dict)  # by source
    policy: str | None = None  # its commitment
    hooks: webhooks.Replay = field(default_factory=webhooks.Replay)
    clock_lost: float = 0
    loaded_through: int = 0  # the last event that came with an export

    def take(self, event: Event) -> None:
        kind, data = event.type, event.data
        if kind in (EventType.SOURCE_CREATED, EventType.SOURCE_SUSPENDED, EventType.SOURCE_RESUMED):
            self.suspended[event.source] = kind == EventType.SOURCE_SUSPENDED
        elif event.seq <= self.loaded_through:
            pass  # an export brings its sources along, but no token, user or webhook
        elif kind == EventType.TOKEN_CREATED:
            self.tokens[data["token"]] = {
                "source": event.source,
                "role": data["role"],
                "groups": data["groups"],
                "secret": event.entry["commitment"],
                "revocation": None,
                "end": (data.get("expires_at"), data.get("clock_lost", 0)),
                "label": event.note_id,
            }
        elif kind == EventType.TOKEN_BOUND:
            self.tokens.setdefault(data["token"], {})["scope"] = event.note_id
        elif kind == EventType.CLOCK_SET_BACK:
            self.clock_lost = data["clock_lost"]
        elif kind == EventType.TOKEN_REVOKED:
            self.tokens.setdefault(data["token"], {})["revocation"] = event.at
        elif kind == EventType.ROLE_CHANGED:
            self.roles[data["user"]] = data.get("new")
            if not data.get("old"):
                self.authenticators[data["user"]] = data.get("authenticators")
        elif kind == EventType.AUTHENTICATORS_CHANGED:
            self.authenticators[data["user"]] = data.get("authenticators")
        elif kind == EventType.WEBHOOK_CHANGED:
            self.hooks.take(event)
        elif kind == EventType.MASTER_SECRET_ROTATED:
            self.policy = event.entry["commitment"]
        elif kind in (EventType.TENANT_CREATED, EventType.POLICY_CHANGED, EventType.EXPORT_LOADED):
            self.policy = event.entry["commitment"]
            self.loaded_through = event.seq + data.get("events", 0)


def check(audit: Audit, replay: Replay) -> None:
    tenant = Tenant.objects.get(id=audit.tenant.id)  # as the snapshot has it
    if commitments.to_policy(tenant) != replay.policy:
        audit.fail("the settings", "they are not the ones last set")
    if tenant.clock_lost != replay.clock_lost:
        audit.fail("the tokens' clock", "it differs from the ledger")
    _check_tokens(audit, dict(replay.tokens))
    webhooks.check(audit, replay.hooks)
    roles = dict(Membership.objects.filter(tenant=tenant).values_list("user__username", "role"))
    for user in sorted({*roles, *replay.roles}):
        if (stored := roles.get(user, "none")) != (replayed := replay.roles.get(user) or "none"):
            audit.fail(f"user {user}", f"the role is {stored}, but the ledger says {replayed}")
    _check_authenticators(audit, replay)
    for name, suspended in Source.objects.filter(tenant=tenant).values_list("name", "suspended"):
        if suspended != replay.suspended.get(name, False):
            audit.fail(f"source {name}", f"it was {'suspended' if suspended else 'resumed'} without an event")


def _check_authenticators(audit: Audit, replay: Replay) -> None:
    states = authenticators.states(Authenticator.objects.filter(user__memberships__tenant=audit.tenant))
    for user, name in Membership.objects.filter(tenant=audit.tenant).values_list("user", "user__username"):
        if authenticators.commitment(states.get(user, authenticators.NONE)) != replay.authenticators.get(
            name
        ):
            audit.fail(f"user {name}", "their second factors or identity are not the ones last recorded")


def _check_tokens(audit: Audit, issued: dict[str, dict[str, Any]]) -> None:
    for chunk in paging.chunks(Token.objects.filter(tenant=audit.tenant).select_related("source")):
        for token in chunk:
            if (replayed := issued.pop(token.uid, None)) is None:
                audit.fail(f"token {token.uid}", "no event accounts for it")
            stored = {
                "source": token.source.name,
                "role": token.role,
                "groups": token.groups,
                "secret": commitments.to_token(token),
                "revocation": token.revoked_at,
                "end": (token.expires_at and clock.rfc3339(token.expires_at), token.clock_lost),
                "scope": token.scope_note_id,
                "label": token.label_note_id,
            }
            for name, value in stored.items():
                if value != replayed.get(name):
                    audit.fail(f"token {token.uid}", f"it differs from the ledger in its {name}")
    if issued:
        audit.fail(f"token {min(issued)}", "it is missing")
