"""Making a tenant."""

import os

from django.db import IntegrityError

from governance import clock
from governance.actions.change import Change
from governance.errors import Conflict
from governance.inputs import checked_name
from governance.models import EventType, LedgerHead, Role, Tenant
from governance.models.base import new_uid
from governance.queries import commitments
from governance.queries.actors import Actor
from governance.rules.policy import Policy
from governance.storage import signing, tenants, transactions


def create(name: str, *, actor_name: str) -> Tenant:
    """For the operator of the installation: no role within a tenant reaches beyond it."""
    tenant = Tenant(name=checked_name("tenant", name), created_at=clock.now())
    tenants.set_policy(tenant, Policy())
    tenants.set_marker_key(tenant, os.urandom(32))
    with transactions.writing():
        try:
            tenant.save()
        except IntegrityError:
            raise Conflict(f"The tenant {name!r} exists already.", code="exists") from None
        LedgerHead.objects.create(tenant=tenant, origin=new_origin(tenant))
        change = Change(Actor(tenant, actor_name, Role.ADMIN))
        change.record(EventType.TENANT_CREATED, commitment=commitments.to_policy(tenant))
        change.flush()
    return tenant


def new_origin(tenant: Tenant) -> str:
    return f"{signing.key_name()}/{tenant.name}/{new_uid()}"
