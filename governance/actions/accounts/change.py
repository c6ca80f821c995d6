"""A change to an account. One account serves several tenants, so this takes several ledgers at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User

from governance.actions.change import Change
from governance.errors import NotFound
from governance.models import EventType, Role, SignIn, Tenant
from governance.queries.actors import Actor
from governance.storage import authenticators, key_backup, revocations, transactions


class AccountChange:
    """Locks are taken in one order: the user, then tenants by id."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.changes: dict[int, Change] = {}

    def within(self, actor: Actor) -> Change:
        if actor.tenant.id not in self.changes:
            self.changes[actor.tenant.id] = Change(actor)
        return self.changes[actor.tenant.id]

    def record_everywhere(self, kind: str, actor_name: str, **data: Any) -> None:
        for tenant in Tenant.objects.filter(memberships__user=self.user).order_by("id"):
            change = self.within(Actor(tenant, actor_name, Role.ADMIN))
            change.record(kind, actor=actor_name, user=self.user.username, **data)
        if not self.changes:
            raise NotFound(f"The user {self.user.username!r} has no role in any tenant.")

    def record_authenticators(self, actor_name: str, change: str, **data: Any) -> None:
        """Call it after the rows are changed."""
        self.record_everywhere(
            EventType.AUTHENTICATORS_CHANGED,
            actor_name,
            change=change,
            authenticators=self.commitment(),
            **data,
        )

    def commitment(self) -> str | None:
        return authenticators.commitment(authenticators.state(self.user))

    def end_sign_ins(self, but: SignIn | None = None) -> None:
        self.user.sign_ins.exclude(uid=but.uid if but else "").delete()


@contextmanager
def changing_account(find: str | Callable[[], str]) -> Iterator[AccountChange]:
    """`find` is the user's name, or gives it after finding or making the user in the same transaction."""
    with transactions.writing():
        name = find if isinstance(find, str) else find()
        user = User.objects.select_for_update(no_key=True).filter(username=name).first()
        if user is None:
            raise NotFound(f"There is no user {name!r}.")
        account = AccountChange(user)
        yield account
        for change in account.changes.values():
            change.flush()
        for change in account.changes.values():
            revocations.keep(change.tenant, change.revoking)
    if any(change.revoking for change in account.changes.values()):
        key_backup.try_to_catch_up()
