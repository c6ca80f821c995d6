"""Console users and their roles."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from governance.actions.change import changing
from governance.errors import Conflict, Invalid, NotFound
from governance.inputs import checked_name
from governance.models import EventType, Membership, Role
from governance.queries import actors
from governance.queries.actors import ADMINS, STAFF, Actor


def grant(name: str, role: str, password: str | None = None, *, actor: Actor) -> tuple[User, bool]:
    """Give a user a role in the actor's tenant, and say whether the user is new.

    A password is only for a new user: an admin of one tenant must not take over another's account.
    """
    actor.require(ADMINS, "manage users")
    if role not in STAFF:
        raise Invalid(f"role: must be one of {', '.join(STAFF)}")
    new = User(username=checked_name("user", name))
    _choose_password(new, password)
    with changing(actor=actor) as change:
        user, created = User.objects.get_or_create(username=name, defaults={"password": new.password})
        if password is not None and not created:
            raise Conflict(f"The user {name!r} exists. Use `memdocket user password` to change a password.")
        old = Membership.objects.filter(user=user, tenant=actor.tenant).first()
        if old is None or old.role != role:
            _keep_an_admin(old, actor)
            Membership.objects.update_or_create(user=user, tenant=actor.tenant, defaults={"role": role})
            change.record(EventType.ROLE_CHANGED, user=name, old=old and old.role, new=str(role))
    return user, created


def invite(name: str, role: str, *, actor: Actor) -> tuple[User, bool]:
    """Give a user a role, and say whether the actor may be shown a link that sets their password.

    A link hands the account over, so it must be unused and open no other tenant.
    """
    user, _ = grant(name, role, actor=actor)
    unused = not user.has_usable_password() and not user.last_login
    return user, unused and not user.memberships.exclude(tenant=actor.tenant).exists()


def remove(name: str, *, actor: Actor) -> None:
    actor.require(ADMINS, "manage users")
    with changing(actor=actor) as change:
        membership = Membership.objects.filter(user__username=name, tenant=actor.tenant).first()
        if membership is None:
            raise NotFound(f"There is no user {name!r} in this tenant.")
        _keep_an_admin(membership, actor)
        membership.delete()
        change.record(EventType.ROLE_CHANGED, user=name, old=membership.role)


def set_password(user: User, password: str, *, actor_name: str) -> None:
    """The caller has made sure that this is the user or the operator. Each of their tenants records it."""
    _choose_password(user, password)
    places = actors.for_user(user)
    if not places:
        raise NotFound(f"The user {user.username!r} has no role in any tenant.")
    for place in places:
        with changing(actor=place) as change:
            user.save(update_fields=["password"])
            change.record(EventType.PASSWORD_SET, actor=actor_name, user=user.username)


def _choose_password(user: User, password: str | None) -> None:
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Invalid(f"password: {' '.join(error.messages)}") from None
    user.set_password(password)


def _keep_an_admin(leaving: Membership | None, actor: Actor) -> None:
    admins = Membership.objects.filter(tenant=actor.tenant, role=Role.ADMIN)
    if leaving and leaving.role == Role.ADMIN and admins.count() == 1:
        raise Conflict("A tenant's last admin keeps that role. Make another admin first.", code="last_admin")
