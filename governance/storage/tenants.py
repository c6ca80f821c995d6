"""What the master secret unlocks for a tenant: its policy and its keyed hashes."""

from functools import lru_cache

from governance import home
from governance.models import UNSCOPED, Tenant
from governance.proofs.sealing import Hasher
from governance.rules.policy import Policy
from governance.storage.keyring import wrapper

_TENANTS_KEPT = 1024


def policy(tenant: Tenant) -> Policy:
    return _policy(tenant.uid, bytes(tenant.sealed_policy))


@lru_cache(_TENANTS_KEPT)
def _policy(uid: str, sealed: bytes) -> Policy:
    return Policy.model_validate_json(wrapper().open(sealed, f"policy/{uid}"))


def set_policy(tenant: Tenant, new: Policy) -> None:
    tenant.sealed_policy = wrapper().seal(new.model_dump_json().encode(), f"policy/{tenant.uid}")


def marker_key(tenant: Tenant) -> bytes:
    return wrapper().open(bytes(tenant.sealed_marker_key), f"markers/{tenant.uid}")


def set_marker_key(tenant: Tenant, key: bytes) -> None:
    tenant.sealed_marker_key = wrapper().seal(key, f"markers/{tenant.uid}")


def marker_hasher(tenant: Tenant) -> Hasher:
    return _marker_hasher(tenant.uid, bytes(tenant.sealed_marker_key))


@lru_cache(_TENANTS_KEPT)
def _marker_hasher(uid: str, sealed: bytes) -> Hasher:
    return Hasher(wrapper().open(sealed, f"markers/{uid}"))


@lru_cache(_TENANTS_KEPT)
def hasher(purpose: str, tenant_id: int) -> Hasher:
    return Hasher(home.derived_key(f"{purpose}/{tenant_id}"))


def scope_digest(tenant: Tenant, scope: str | None) -> int:
    return marker_hasher(tenant).number(f"scope\0{scope}") if scope else UNSCOPED
