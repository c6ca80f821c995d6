"""Accounts of people whom the identity provider vouches for. Their roles follow their groups."""

import json
import re
import secrets
from collections.abc import Mapping

from anyascii import anyascii
from django.contrib.auth.models import User
from django.db import IntegrityError
from django.db.models import Q

from governance.actions import users
from governance.actions.accounts import factors
from governance.actions.accounts.change import changing_account
from governance.errors import Conflict, Forbidden
from governance.models import Authenticator, AuthenticatorKind, Role, Source, Tenant
from governance.proofs.sealing import sha256
from governance.queries.actors import Actor
from governance.storage import authenticators

ACTOR = "system:provider"
_NO_ROLE = "The provider knows you, but none of your groups has a role here. Ask an admin."


def admit(issuer: str, subject: str, name: str, roles: Mapping[str, str]) -> User:
    """Give the account exactly these roles, by tenant name.

    Only the issuer and subject find an account. People can often choose their name or mail address at
    the provider, so `name` only names a new one.
    """
    digest = sha256(json.dumps([issuer, subject]).encode()).hex()

    def find() -> str:
        if identity := Authenticator.objects.filter(kind=AuthenticatorKind.PROVIDER, digest=digest).first():
            authenticators.unseal(identity)
            return identity.user.username
        if not Tenant.objects.filter(name__in=roles).exists():
            raise Forbidden(_NO_ROLE, code="no_role")
        try:
            user = User.objects.create_user(_free_name(name))
            factors.store(user, AuthenticatorKind.PROVIDER, digest=digest)
        except IntegrityError:
            raise Conflict("Two sign-ins crossed. Try again.") from None
        return user.username

    with changing_account(find) as account:
        held = dict(account.user.memberships.values_list("tenant__name", "role"))
        for tenant in Tenant.objects.filter(Q(name__in=roles) | Q(name__in=held)).order_by("id"):
            if roles.get(tenant.name) != held.get(tenant.name):
                users.set_role(account, roles.get(tenant.name), Actor(tenant, ACTOR, Role.ADMIN))
        if not (has_role := account.user.memberships.exists()):
            account.end_sign_ins()
    if not has_role:  # after the commit, so that the roles stay lost
        raise Forbidden(_NO_ROLE, code="no_role")
    return account.user


def _free_name(wanted: str) -> str:
    """The ledger names users and sources alike, so neither may be imitated."""
    name = plain = re.sub(r"[^\w.@+-]+", "-", anyascii(wanted)).lstrip("_.@+-")[:56] or "user"
    while (
        User.objects.filter(username__iexact=name).exists()
        or Source.objects.filter(name__iexact=name).exists()
    ):
        name = f"{plain}-{secrets.token_hex(2)}"
    return name
