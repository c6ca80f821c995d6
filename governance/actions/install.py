"""Opening an installation: setting up an empty one, and refusing one whose parts do not belong together."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

from governance import home, master_secret
from governance.actions import erase, reindex, reseal, revoke_again, tenants
from governance.actions.privacy import recovery as privacy
from governance.errors import Unavailable
from governance.models import (
    DEFAULT_TENANT,
    KEYRING,
    IndexEntry,
    Installation,
    KeptKeys,
    Keyring,
    Memory,
    Tenant,
)
from governance.models.base import new_uid
from governance.storage import (
    dumps,
    key_partitions,
    keyring,
    master_keys,
    read_log,
    schemas,
    signing,
    sql,
    terms,
    transactions,
)

_SETUP_LOCK = 0x6D656D646F636B


def open_installation() -> None:
    """Safe to call at every start, from several processes and hosts at once."""
    with alone():
        require_two_databases()
        _require_secret()
        migrate()
        pair_with_keyring()
        require_current_keyring()
        if not Tenant.objects.filter(name=DEFAULT_TENANT).exists():
            tenants.create(DEFAULT_TENANT, actor_name="system:setup")
        reseal.finish(actor_name="system:setup")
        revoke_again.replay()
        if _index_is_stale():
            reindex.rebuild_index()
        key_partitions.divide()
        erase.replay()
        erase.finish_interrupted()
        privacy.replay()


def require_two_databases() -> None:
    places = {
        tuple(each.settings_dict[part] for part in ("HOST", "PORT", "NAME"))
        for each in (connections[DEFAULT_DB_ALIAS], connections[KEYRING])
    }
    if len(places) == 1:
        raise Unavailable(
            "MEMDOCKET_KEYRING_URL must name another database than DATABASE_URL.", code="wrong_keyring"
        )


def migrate() -> None:
    if schemas.is_from_a_later_release(DEFAULT_DB_ALIAS):
        raise Unavailable(
            "A later version of Memdocket has upgraded the database. "
            "Install that version, or restore a backup from before the upgrade.",
            code="later_version",
        )
    migrate_keyring()
    schemas.migrate(DEFAULT_DB_ALIAS)
    read_log.create_tables()


def migrate_keyring() -> None:
    """A later version's keyring serves if its tables are unchanged, so that going back undoes no erasure."""
    with keyring.reachable():
        if schemas.is_from_a_later_release(KEYRING) and not all(map(_is_as_declared, dumps.tables(KEYRING))):
            raise Unavailable(
                "A later version of Memdocket has changed the keyring. Install that version.",
                code="later_version",
            )
        schemas.migrate(KEYRING)


def _is_as_declared(model: type[Model]) -> bool:
    connection, table = connections[KEYRING], model._meta.db_table
    if table not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        columns = {column.name for column in connection.introspection.get_table_description(cursor, table)}
    return columns == {field.column for field in model._meta.concrete_fields}


@contextmanager
def alone() -> Iterator[None]:
    """No other process starts meanwhile, on any host."""
    home.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("setup"), _only_host():
        yield


@contextmanager
def _only_host() -> Iterator[None]:
    if sql.is_sqlite():
        yield
        return
    sql.query("SELECT pg_advisory_lock(%s)", [_SETUP_LOCK])
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS].close()  # which releases the lock


def has_row(model: type[Model], alias: str) -> bool:
    return (
        model._meta.db_table in connections[alias].introspection.table_names()
        and model._default_manager.exists()
    )


def _require_secret() -> None:
    with keyring.reachable():
        has_keyring = has_row(Keyring, KEYRING)
    if master_secret.exists():
        return
    if has_keyring or has_row(Installation, DEFAULT_DB_ALIAS):
        raise Unavailable(
            f"There is data, but no master secret. Put it back at {master_secret.file()}, "
            f"or set {master_secret.VARIABLE}. A new one could not read the data.",
            code="missing_secret",
        )
    master_secret.generate().save(master_secret.file())


def pair_with_keyring() -> None:
    ring, installation = Keyring.objects.first(), Installation.objects.first()
    secret = master_secret.find(ring.secret_check) if ring else master_secret.configured()
    if installation and (ring is None or ring.installation != installation.uid):
        raise Unavailable(
            "The keyring is missing, or belongs to another database. "
            "Put it back, or set MEMDOCKET_KEYRING_URL.",
            code="wrong_keyring",
        )
    if ring and ring.next_key_id and not installation:
        raise Unavailable(
            "The keyring is in use, but the database is empty. "
            "Check DATABASE_URL, or run `memdocket restore`.",
            code="missing_database",
        )
    if ring is None:
        with transactions.writing(KEYRING):
            ring = Keyring.objects.create(installation=new_uid(), secret_check=secret.check)
            master_keys.create_root(secret, from_release_1=False)
            signing.create_key()
    if not KeptKeys.objects.exists():
        with transactions.writing():
            Installation.objects.update(index_version="")  # its key comes from the root
        with transactions.writing(KEYRING):
            master_keys.create_root(secret, from_release_1=True)
    if installation is None:
        with transactions.writing():
            Installation.objects.create(
                uid=ring.installation, secret_check=secret.check, index_version=terms.VERSION
            )


def require_current_keyring() -> None:
    """An older one would lack the keys of new records, or still hold those of erased ones."""
    keys = master_keys.follow()
    if Installation.objects.get().secret_check not in (keys.secret.check, *keys.kept.earlier):
        raise Unavailable(
            "The data was sealed under a later master secret than this keyring has. "
            "Use a keyring from after the rotation, with the new secret.",
            code="wrong_keyring",
        )
    keyring.require_current()
    if erase.unrecorded():
        raise keyring.older_than_the_data("erasures")


def _index_is_stale() -> bool:
    """Built by other rules, or left out of the dump that this database came from."""
    outdated = Installation.objects.get().index_version != terms.VERSION
    return outdated or (
        not IndexEntry.objects.exists() and Memory.objects.filter(sealed__isnull=False).exists()
    )
