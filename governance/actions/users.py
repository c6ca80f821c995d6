"""Console users, their roles and their passwords.

A link that sets a password covers the stored hash. An account without a password holds a random
value there, so drawing a new one ends every older link, also after a restore.
"""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from governance.actions.accounts import factors
from governance.actions.accounts.change import AccountChange, changing_account
from governance.actions.reviews import assign
from governance.errors import Conflict, Forbidden, Invalid, NotFound
from governance.inputs import checked_name
from governance.models import EventType, Membership, Role, SignIn, Token
from governance.queries import accounts, actors
from governance.queries.actors import ADMINS, STAFF, Actor


def grant(
    name: str, role: str, password: str | None = None, *, actor: Actor, existing: bool = True
) -> tuple[User, bool]:
    """Give a user a role in the actor's tenant, and say whether the user is new.

    A password is only for a new user: an admin of one tenant must not take over another's account.
    Unless `existing`, an account from outside the tenant is refused, so that the caller can ask first.
    """
    actor.require(ADMINS, "manage users")
    if role not in STAFF:
        raise Invalid(f"role: must be one of {', '.join(STAFF)}")
    new = User(username=checked_name("user", name))
    _choose_password(new, password)

    def find() -> str:
        return User.objects.get_or_create(username=name, defaults={"password": new.password})[0].username

    with changing_account(find) as account:
        user, created = account.user, account.user.password == new.password
        _require_local(user, "role comes from their groups there")
        if password is not None and not created:
            raise Conflict(f"The user {name!r} exists. Use `memdocket user password` to change a password.")
        old = _membership(account, actor)
        if not (old or created or existing) and (user.has_usable_password() or user.memberships.exists()):
            raise Conflict(f"Someone outside this tenant has the name {name}.", code="existing_account")
        if old is None:
            _require_no_agents_name(name, actor)
        if old is None or old.role != role:
            _keep_an_admin(old, actor)
            set_role(account, role, actor)
    return user, created


def invite(name: str, role: str, *, actor: Actor, existing: bool = False) -> tuple[User, bool]:
    """Give a user a role, and say whether the actor may be shown a link that sets their password.

    A link hands the account over, so it must be unused and open no other tenant.
    """
    user, created = grant(name, role, actor=actor, existing=existing)
    if created:
        return user, True
    with changing_account(name) as account:
        user = account.user
        unused = not user.has_usable_password() and not user.last_login
        if may_have_link := unused and not _is_elsewhere_too(user, actor):
            _reset_password(account, actor.name)
    return user, may_have_link


def remove(name: str, *, actor: Actor) -> None:
    """Ends their links and sessions. With their last role, a local account loses all that opened it."""
    actor.require(ADMINS, "manage users")
    with changing_account(_member(name, actor)) as account:
        user = account.user
        _keep_an_admin(_require_membership(account, actor), actor)
        if not _is_elsewhere_too(user, actor) and not accounts.is_from_provider(user):
            factors.take_all(account, actor.name)
            user.password, user.last_login = "!", None
        if not user.has_usable_password():
            user.set_unusable_password()
            user.save(update_fields=["password", "last_login"])
        account.end_sign_ins()
        set_role(account, None, actor)


def set_role(account: AccountChange, role: str | None, actor: Actor) -> None:
    """The caller has made sure that the actor may."""
    user, old = account.user, _membership(account, actor)
    if role:
        Membership.objects.update_or_create(user=user, tenant=actor.tenant, defaults={"role": role})
    else:
        user.memberships.filter(tenant=actor.tenant).delete()
    account.within(actor).record(
        EventType.ROLE_CHANGED,
        user=user.username,
        old=old and old.role,
        new=role and str(role),
        authenticators=None if old else account.commitment(),
    )
    assign.end_lapsed(account.within(actor))


def set_password(user: User, password: str, *, actor_name: str, keeping: SignIn | None = None) -> None:
    """The caller has made sure that this is the user or the operator. Each of their tenants records it."""
    _require_local(user, "password is kept there")
    proved = user.password
    _choose_password(user, password)
    with changing_account(user.username) as account:
        if actor_name == user.username and account.user.password != proved:
            raise Conflict("The password was changed or reset meanwhile.")
        user.save(update_fields=["password"])
        account.end_sign_ins(but=keeping)
        account.record_everywhere(EventType.PASSWORD_SET, actor_name)


def reset_password(name: str, *, actor_name: str) -> User:
    """For the operator, before a new link is made: the password, older links and sessions all end."""
    with changing_account(name) as account:
        _require_local(account.user, "password is kept there")
        _reset_password(account, actor_name)
    return account.user


def reset_factors(name: str, *, actor_name: str) -> None:
    """For the operator: the way back from a lost factor, when the recovery codes are lost too."""
    with changing_account(name) as account:
        factors.take_all(account, actor_name)


def reset_members_factors(name: str, *, actor: Actor) -> None:
    actor.require(ADMINS, "manage users")
    with changing_account(_member(name, actor)) as account:
        if name == actor.name:
            raise Forbidden("Change your own second factors on your account's page.")
        if _is_elsewhere_too(account.user, actor):
            raise Forbidden(
                "This account also opens another tenant. "
                "Whoever runs this server can reset it with `memdocket user reset-factors`."
            )
        _require_membership(account, actor)
        factors.take_all(account, actor.name)


def sign_out(name: str, *, actor: Actor) -> None:
    actor.require(ADMINS, "manage users")
    with changing_account(_member(name, actor)) as account:
        account.end_sign_ins()
        account.within(actor).record(EventType.SIGNED_OUT, user=name)


def _reset_password(account: AccountChange, actor_name: str) -> None:
    account.user.set_unusable_password()
    account.user.save(update_fields=["password"])
    account.end_sign_ins()
    account.record_everywhere(EventType.PASSWORD_RESET, actor_name)


def _choose_password(user: User, password: str | None) -> None:
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Invalid(f"password: {' '.join(error.messages)}") from None
    user.set_password(password)


def _member(name: str, actor: Actor) -> str:
    """An admin hears the same of a stranger as of nobody."""
    if not Membership.objects.filter(user__username=name, tenant=actor.tenant).exists():
        raise NotFound(f"There is no user {name!r} in this tenant.")
    return name


def _membership(account: AccountChange, actor: Actor) -> Membership | None:
    account.within(actor)  # the tenant's lock comes first, so that two admins cannot demote each other
    return account.user.memberships.filter(tenant=actor.tenant).first()


def _require_membership(account: AccountChange, actor: Actor) -> Membership:
    if (membership := _membership(account, actor)) is None:
        raise NotFound(f"There is no user {account.user.username!r} in this tenant.")
    return membership


def _is_elsewhere_too(user: User, actor: Actor) -> bool:
    return user.memberships.exclude(tenant=actor.tenant).exists()


def _require_no_agents_name(name: str, actor: Actor) -> None:
    if Token.objects.filter(
        tenant=actor.tenant, source__name=name, role=Role.AGENT, revoked_at=None
    ).exists():
        raise Conflict(
            f"{name} is an agent's source. Its writes would count as this user's own, "
            "and they could not decide on them. Choose another name.",
            code="agents_name",
        )


def _require_local(user: User, their: str) -> None:
    """Or they would keep a way in after the provider has shut them out."""
    if accounts.is_from_provider(user):
        raise Conflict(
            f"{user.username} signs in through the provider. Their {their}.", code="provider_account"
        )


def _keep_an_admin(leaving: Membership | None, actor: Actor) -> None:
    if not leaving or leaving.role != Role.ADMIN:
        return
    others = [each for each in actors.admins(actor.tenant) if each.pk != leaving.user_id]
    if (
        leaving.user.username == actor.name
    ):  # they have no way back, so the other must have been seen to get in
        others = [each for each in others if each.last_login and accounts.can_sign_in(each)]
    elif accounts.can_sign_in(leaving.user):
        others = [each for each in others if each.username == actor.name or accounts.can_sign_in(each)]
    if not others:
        raise Conflict(
            "A tenant's last admin who can sign in keeps that role. Have another admin sign in first.",
            code="last_admin",
        )
