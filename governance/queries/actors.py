"""Who is acting: a token's source, a console user, or the installation itself."""

import getpass
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.contrib.auth.models import User

from governance import clock
from governance.errors import Forbidden, NotFound, Unauthenticated
from governance.models import Membership, Note, Role, Source, Tenant, Token
from governance.proofs.sealing import sha256
from governance.rules.policy import Policy, Settings
from governance.storage import narrowed, records, sql, tenants

WRITERS = (Role.AGENT, Role.REVIEWER, Role.ADMIN)
DECIDERS = (Role.REVIEWER, Role.ADMIN)
STAFF = (Role.REVIEWER, Role.AUDITOR, Role.ADMIN)
OVERSEERS = (Role.AUDITOR, Role.ADMIN)
ADMINS = (Role.ADMIN,)
_CLOCK_SKEW = timedelta(minutes=1)  # by which another host's clock may run ahead
_UNKNOWN = "The token is unknown, revoked or expired."


@dataclass(frozen=True)
class Actor:
    tenant: Tenant
    name: str
    role: str
    source: Source | None = None  # a console user has none until they write
    groups: tuple[str, ...] = ()
    token: Token | None = None
    is_person: bool = False
    scope: str | None = None  # the one that its token is bound to
    expires_at: datetime | None = None

    @property
    def is_agent(self) -> bool:
        return self.role == Role.AGENT

    @property
    def is_operator(self) -> bool:
        return self.name.startswith("cli:")

    @property
    def policy(self) -> Policy:
        return tenants.policy(self.tenant)

    @property
    def settings(self) -> Settings:
        return self.policy.for_source(self.name)

    def require(self, roles: tuple[Role, ...], to: str) -> None:
        if self.role not in roles:
            raise Forbidden(f"The {self.role} role may not {to}.")
        if self.scope and Role.REVIEWER not in roles:  # the rest oversee the whole tenant
            raise Forbidden(f"A token that is bound to a scope may not {to}.", code="scope_bound")

    def scope_for(self, named: str | None) -> str | None:
        """The scope of a call that names this one, or none."""
        if self.scope and named not in (None, self.scope):
            raise Forbidden("scope: this token is bound to another scope.", code="scope_bound")
        return self.scope or named

    def refreshed(self) -> "Actor":
        return replace(self, tenant=Tenant.objects.get(id=self.tenant.id))


def token_digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hex()


def for_token(secret: str) -> Actor:
    """A narrowed token is read through its parent's row, and so works only while that does."""
    parent = narrowed.parent_uid(secret)
    condition = f"{Token._meta.db_table}.uid = %s" if parent else "digest = %s"
    found = sql.select_joined(
        (Token, Source, Tenant), f"{condition} AND revoked_at IS NULL", [parent or token_digest(secret)]
    )
    if not found:
        raise Unauthenticated(_UNKNOWN)
    [(token, source, tenant)] = found
    scope, ends = _bounds(token, tenant, secret if parent else None)
    if ends and ends <= clock.now():
        raise Unauthenticated("The token has expired.")
    if source.suspended:
        raise Forbidden(f"The source {source.name} is suspended.", code="suspended")
    role = role_in_a_scope(token.role) if scope else token.role
    return Actor(tenant, source.name, role, source, tuple(token.groups), token, scope=scope, expires_at=ends)


def _bounds(token: Token, tenant: Tenant, narrowed_secret: str | None) -> tuple[str | None, datetime | None]:
    scope, ends = None, token.expires_at and tenant.moment_now(token.expires_at, token.clock_lost)
    if token.scope_note_id:
        [note] = records.unseal(sql.by_id(Note, [token.scope_note_id]))
        if not (scope := note.content.text):  # erased, which must not leave the token unbound
            raise Unauthenticated(_UNKNOWN)
    if narrowed_secret is None:
        return scope, ends
    if (bounds := narrowed.bounds_of(narrowed_secret, token)) is None:
        raise Unauthenticated(_UNKNOWN)
    # From the future: the clock went back while nothing ran to notice, so its age is unknown.
    if tenant.moment_now(bounds.issued_at, bounds.clock_lost) > clock.now() + _CLOCK_SKEW:
        raise Unauthenticated("The token has expired.")
    own_end = tenant.moment_now(bounds.expires_at, bounds.clock_lost)
    return bounds.scope, min(own_end, ends or own_end)


def role_in_a_scope(role: str) -> str:
    """All that an admin may do beyond a reviewer concerns the whole tenant."""
    return Role.REVIEWER if role == Role.ADMIN else role


def for_user(user: User) -> list[Actor]:
    """The user in each tenant where they hold a role."""
    memberships = Membership.objects.filter(user=user).select_related("tenant").order_by("tenant__name")
    return [Actor(each.tenant, user.username, each.role, is_person=True) for each in memberships]


def as_source(name: str, *, actor: Actor) -> Actor:
    """An agent of the named source, for an admin's or reviewer's dry run."""
    actor.require(DECIDERS, "try a write as a source")
    source = Source.objects.filter(tenant=actor.tenant, name=name).first()
    if source is None:
        raise NotFound("There is no such source.")
    live = source.tokens.filter(revoked_at=None).values_list("groups", flat=True)
    return Actor(actor.tenant, source.name, Role.AGENT, source, tuple({g for groups in live for g in groups}))


def tenant_named(name: str) -> Tenant:
    tenant = Tenant.objects.filter(name=name).first()
    if tenant is None:
        raise NotFound(f"There is no tenant {name!r}. Make it with `memdocket tenant create`.")
    return tenant


# No source or user can have a colon in its name, so neither of these can be impersonated.
def operator_name() -> str:
    try:
        return f"cli:{getpass.getuser()}"[:80]
    except (KeyError, OSError):  # a container's user may have no name
        return "cli:unknown"


def operator(tenant: str) -> Actor:
    """Whoever runs the command line holds the master secret, and so is an admin of every tenant."""
    return Actor(tenant_named(tenant), operator_name(), Role.ADMIN, is_person=True)


def system(tenant: Tenant) -> Actor:
    return Actor(tenant, "system:worker", Role.ADMIN)


def all_tenants() -> list[Tenant]:
    return list(Tenant.objects.order_by("id"))


def admins(tenant: Tenant) -> list[User]:
    return list(User.objects.filter(memberships__tenant=tenant, memberships__role=Role.ADMIN).order_by("id"))


def user_named(name: str) -> User:
    user = User.objects.filter(username=name).first()
    if user is None:
        raise NotFound(f"There is no user {name!r}.")
    return user
