"""The second half of a rotation: settings that are still sealed under an earlier master secret.

They open all the same, so it can be cut short and repeated. A restored older backup goes through it too.
"""

from django.db.models import Model

from governance import master_secret
from governance.actions.change import changing
from governance.errors import Unavailable
from governance.models import KEYRING, EventType, Installation, Revocation, Role, Tenant, Webhook
from governance.queries import commitments
from governance.queries.actors import Actor
from governance.storage import key_backup, keyring, master_keys, rewrapping, transactions
from governance.storage.master_keys import Keys


def finish(*, actor_name: str) -> bool:
    """False if old bytes remain in the files. The next start tries again."""
    keys = master_keys.follow()
    master_secret.settle(keys.secret)
    if Installation.objects.get().secret_check == keys.secret.check:
        return True
    for tenant in Tenant.objects.order_by("id"):
        _reseal_tenant(keys, Actor(tenant, actor_name, Role.ADMIN))
    _reseal_keyring(keys)  # after every tenant's lock, under which these rows are sealed
    key_backup.try_to_catch_up()
    try:
        rewrapping.clear_old_copies()
    except Unavailable:
        return False
    with transactions.writing():
        Installation.objects.update(secret_check=keys.secret.check)
    return True


def _reseal_tenant(keys: Keys, actor: Actor) -> None:
    with changing(actor=actor) as change:
        tenant = Tenant.objects.get(id=actor.tenant.id)
        columns: list[tuple[Tenant | Webhook, str, str]] = [
            (tenant, "sealed_policy", f"policy/{tenant.uid}"),
            (tenant, "sealed_marker_key", f"markers/{tenant.uid}"),
            *(
                (hook, "sealed_address", f"webhook/{hook.uid}")
                for hook in Webhook.objects.filter(tenant=tenant)
            ),
        ]
        if sum(_reseal(keys, *each) for each in columns):
            change.record(EventType.MASTER_SECRET_ROTATED, commitment=commitments.to_policy(tenant))


def _reseal_keyring(keys: Keys) -> None:
    with keyring.reachable(), transactions.writing(KEYRING):
        for row in Revocation.objects.select_for_update():
            _reseal(keys, row, "sealed", row.place)
        rewrapping.outdate_backup()


def _reseal(keys: Keys, row: Model, column: str, place: str) -> bool:
    old = bytes(getattr(row, column))
    if (new := keys.resealed(old, place)) == old:
        return False
    setattr(row, column, new)
    row.save(update_fields=[column])
    return True
