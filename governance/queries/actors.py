"""Who is acting: a token's source, a console user, or the installation itself."""

import getpass
from dataclasses import dataclass, replace

from django.contrib.auth.models import User

from governance.errors import Forbidden, NotFound, Unauthenticated
from governance.models import Membership, Role, Source, Tenant, Token
from governance.proofs.sealing import sha256
from governance.rules.policy import Policy, Settings
from governance.storage import sql, tenants

WRITERS = (Role.AGENT, Role.REVIEWER, Role.ADMIN)
DECIDERS = (Role.REVIEWER, Role.ADMIN)
STAFF = (Role.REVIEWER, Role.AUDITOR, Role.ADMIN)
OVERSEERS = (Role.AUDITOR, Role.ADMIN)
ADMINS = (Role.ADMIN,)


@dataclass(frozen=True)
class Actor:
    tenant: Tenant
    name: str
    role: str
    source: Source | None = None  # a console user has none until they write
    groups: tuple[str, ...] = ()
    token: Token | None = None
    is_person: bool = False

    @property
    def is_agent(self) -> bool:
        return self.role == Role.AGENT

    @property
    def policy(self) -> Policy:
        return tenants.policy(self.tenant)

    @property
    def settings(self) -> Settings:
        return self.policy.for_source(self.name)

    def require(self, roles: tuple[Role, ...], to: str) -> None:
        if self.role not in roles:
            raise Forbidden(f"The {self.role} role may not {to}.")

    def refreshed(self) -> "Actor":
        return replace(self, tenant=Tenant.objects.get(id=self.tenant.id))


def token_digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hex()


def for_token(secret: str) -> Actor:
    found = sql.select_joined(
        (Token, Source, Tenant), "digest = %s AND revoked_at IS NULL", [token_digest(secret)]
    )
    if not found:
        raise Unauthenticated("The token is unknown or revoked.")
    [(token, source, tenant)] = found
    if source.suspended:
        raise Forbidden(f"The source {source.name} is suspended.", code="suspended")
    return Actor(tenant, source.name, token.role, source, tuple(token.groups), token)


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
