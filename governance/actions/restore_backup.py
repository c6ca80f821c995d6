"""Putting a backup back, without undoing an erasure, forking a signed log or replacing a keyring."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections

from governance import home, master_secret
from governance.actions import backup, checkpoint, install
from governance.actions.erase import finishing, recovery, stranded
from governance.errors import Conflict, Invalid
from governance.master_secret import Secret
from governance.models import (
    KEYRING,
    SEALED_MODELS,
    Erasure,
    ErasureRecord,
    ErasureStatus,
    Installation,
    KeptKeys,
    KeyBackup,
    Keyring,
    LedgerHead,
    RecordKey,
    Role,
    Tenant,
)
from governance.queries.actors import Actor
from governance.storage import (
    dumps,
    kept_decisions,
    key_backup,
    key_partitions,
    keyring,
    manifests,
    master_keys,
    read_log,
    rewrapping,
    schemas,
    sql,
    transactions,
)
from governance.storage.manifests import Manifest, Part
from governance.storage.plans import Plan

_CHUNK = 500
_RELEASE_1_KEYS = "keyring"  # inside the backup


@dataclass(frozen=True)
class Finished:
    replayed: int  # erasures
    lost: int  # records without a key


@dataclass(frozen=True)
class Restored:
    taken_at: datetime
    keys_taken_at: datetime | None  # None if the keyring in place was kept
    finished: Finished


def restore(
    folder: Path,
    *,
    actor_name: str,
    keyring_folder: Path | None = None,
    erasures_folder: Path | None = None,
    allow_erased_to_return: bool = False,
    replace: bool = False,
    accept_lost_keys: bool = False,
) -> Restored:
    """Each database is made as the backup's version had it, loaded, and migrated forward.

    That is one transaction for each, so a restore that fails can simply be run again.
    """
    data = manifests.read(folder / backup.DATA_FOLDER, "data")
    keyring_folder = key_backup.latest_in(keyring_folder or _find_keys(folder, data))
    home.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("setup"):
        install.require_two_databases()
        _require_nobody_else()
        kept_keyring = _has_keyring_of(data)
        if any(map(schemas.serves_another_application, connections)):
            raise Conflict("Another application keeps its tables there. Give Memdocket databases of its own.")
        if install.has_row(Installation, DEFAULT_DB_ALIAS) and not replace:
            raise Conflict("The database holds data. Back it up, then give --replace to discard it.")
        if kept_keyring and erasures_folder:
            raise Invalid("--erasures goes with a keyring from a backup, but a keyring is in place here.")
        old_keyring = (
            {}
            if kept_keyring
            else _old_keyring(data, keyring_folder, erasures_folder, allow_erased_to_return)
        )
        secret = _provide_secret(data, keyring_folder, _secret_check(old_keyring))
        if kept_keyring:
            install.migrate_keyring()
            with transactions.writing(KEYRING):
                _provide_root(secret)
        else:
            _load_keyring(old_keyring, secret)
        _load_data(folder / backup.DATA_FOLDER, data, accept_lost_keys)
        read_log.restore(folder / backup.DATA_FOLDER)
        applied = _restart_logs(actor_name)
    keys_taken_at = max((each.taken_at for each in old_keyring.values()), default=None)
    return Restored(data.taken_at, keys_taken_at, _replay(applied))


def finish(*, actor_name: str, accept_lost_keys: bool = False) -> Finished:
    """For a database that other tools have put back."""
    if not (master_secret.exists() and install.has_row(Installation, DEFAULT_DB_ALIAS)):
        raise Invalid("There is no restore to finish: the database is empty, or the master secret missing.")
    home.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("setup"):
        _require_nobody_else()
        install.migrate()
        install.pair_with_keyring()
        with transactions.writing():
            _adopt_data(accept_lost_keys)
        applied = _restart_logs(actor_name)
    return _replay(applied)


def _require_nobody_else() -> None:
    """A running server would write, and sign, halfway through."""
    if sql.is_sqlite():
        try:  # in WAL mode, any open connection stands in the way of this lock
            for statement in ("PRAGMA busy_timeout=2000", "PRAGMA locking_mode=EXCLUSIVE", "BEGIN EXCLUSIVE"):
                sql.query(statement)
            others = 0
        except OperationalError as error:
            if "locked" not in str(error):
                raise
            others = 1
        finally:
            connections[DEFAULT_DB_ALIAS].close()
    else:
        [(others,)] = sql.query(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
            "AND usename = current_user AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
    if others:
        raise Conflict("The database is in use. Stop every server and worker first.", code="in_use")


def _find_keys(folder: Path, data: Manifest) -> Path:
    """The latest that can be found: beside the backup, where they were kept at the time, or inside it."""
    places = [key_backup.beside(folder, data.installation), data.keys_folder, folder / _RELEASE_1_KEYS]
    copies = [key_backup.latest_in(place) for place in places if place]
    found = [copy for copy in copies if (copy / manifests.FILE).is_file()]
    return max(found, key=lambda copy: manifests.parse(copy).taken_at, default=data.keys_folder or copies[-1])


def _has_keyring_of(data: Manifest) -> bool:
    with keyring.reachable():
        if not any(install.has_row(model, KEYRING) for model in (Keyring, RecordKey)):
            return False
        if not Keyring.objects.filter(installation=data.installation).exists():
            raise Conflict(
                "The keyring here belongs to another installation, and a restore never replaces one. "
                "Restore into a new MEMDOCKET_HOME, with empty databases."
            )
    return True


def _companion(data: Manifest, folder: Path, part: Part) -> Manifest:
    manifest = manifests.read(folder, part)
    if manifest.installation != data.installation:
        raise Invalid(f"{folder} belongs to another installation than the data.")
    if manifest.taken_at < data.taken_at:
        raise Invalid(f"{folder} is older than the data.")
    return manifest


def _old_keyring(
    data: Manifest, folder: Path, erasures_folder: Path | None, allowed: bool
) -> dict[Path, Manifest]:
    """The checked backups that the keyring is to be made from. The last has the latest erasures."""
    if not folder.exists():
        raise Invalid(f"There is no keyring here, and none at {folder}. Name its backup with --keyring.")
    old = _companion(data, folder, "keyring")
    parts, rolling = {folder: old}, old.marks is not None
    if erasures_folder:
        parts[erasures_folder] = _companion(data, erasures_folder, "erasures")
        if rolling and old.taken_at > parts[erasures_folder].taken_at:
            return {folder: old}
        known, latest = (
            {(row["tenant_uid"], row["uid"]) for row in dumps.read(ErasureRecord, each)}
            for each in (folder, erasures_folder)
        )
        if not known <= latest:
            raise Invalid(f"{erasures_folder} lacks erasures that the keyring's backup has. Give the latest.")
    elif not (rolling or allowed):
        raise Conflict(
            f"With the keyring from the backup, whoever was erased since {old.taken_at:%Y-%m-%d %H:%M} UTC "
            "would return. Give the latest erasure records with --erasures, or --allow-erased-to-return."
        )
    return parts


def _secret_check(parts: dict[Path, Manifest]) -> str:
    """Of the keyring that will be in use. It opens data from before a rotation too."""
    if not parts:
        return Keyring.objects.get().secret_check
    [row] = dumps.read(Keyring, [*parts][-1])
    return str(row["secret_check"])


def _provide_secret(data: Manifest, folder: Path, check: str) -> Secret:
    if not master_secret.exists():
        name = master_secret.FILE_NAME
        if not folder.exists() or name not in _companion(data, folder, "keyring").sha256:
            raise Invalid(f"There is no master secret here or in {folder}. Set {master_secret.VARIABLE}.")
        if (found := master_secret.from_file(folder / name)).check != check:
            raise Invalid(f"The master secret in {folder} has been rotated since. Give the new one.")
        found.save(master_secret.file())
    return master_secret.find(check)


def _provide_root(secret: Secret) -> None:
    if not KeptKeys.objects.exists():
        master_keys.create_root(secret, from_release_1=True)


@contextmanager
def _from_nothing(alias: str) -> Iterator[None]:
    with schemas.altering(alias):
        if not sql.is_sqlite(alias):  # nobody waits for it, and it pauses to read files and plan migrations
            sql.query("SET LOCAL idle_in_transaction_session_timeout = 0", alias=alias)
        schemas.drop(alias)
        yield


def _tables_of(manifest: Manifest, alias: str) -> list[dumps.Table]:
    """Brings the database to the backup's version."""
    schemas.migrate(alias, manifest.schema_version)
    return dumps.tables(alias, schemas.models_at(manifest.schema_version))


def _load_keyring(parts: dict[Path, Manifest], secret: Secret) -> None:
    """An upgrade or rotation may lie between the two. Record keys come from both, the rest from the last."""
    *_, latest = parts
    destroyed: list[int] = []
    with keyring.reachable(), _from_nothing(KEYRING):
        for folder in sorted(parts, key=lambda each: schemas.steps_to(parts[each].schema_version)):
            for model in _tables_of(parts[folder], KEYRING):
                if model._meta.label == RecordKey._meta.label:
                    _add_missing(model, folder)
                elif folder == latest:
                    dumps.load(model, dumps.read(model, folder))
        schemas.migrate(KEYRING)
        _provide_root(secret)
        if any(each.secret_check != secret.check for each in parts.values()):
            rewrapping.rewrap(master_keys.follow())
        KeyBackup.objects.all().delete()  # this may be a rehearsal, which must leave the real backup alone
        for record in ErasureRecord.objects.iterator(1):
            plan = Plan.model_validate(record.plan)
            keys = [*plan.keys, plan.own_key] if record.certificate else plan.keys
            keyring.destroy(keys)
            destroyed += keys
        keyring.destroy(released := kept_decisions.released_keys())
        destroyed += released
    key_partitions.divide()
    key_partitions.rewrite(destroyed)


def _add_missing(model: dumps.Table, folder: Path) -> None:
    rows = dumps.read(model, folder)
    while chunk := {row["id"]: row for row in islice(rows, _CHUNK)}:
        present = set(model._default_manager.filter(pk__in=chunk).values_list("pk", flat=True))
        dumps.load(model, [row for key, row in chunk.items() if key not in present])


def _load_data(folder: Path, manifest: Manifest, accept_lost_keys: bool) -> None:
    with _from_nothing(DEFAULT_DB_ALIAS):
        for model in _tables_of(manifest, DEFAULT_DB_ALIAS):
            dumps.load(model, dumps.read(model, folder))
        connections[DEFAULT_DB_ALIAS].check_constraints()
        schemas.migrate(DEFAULT_DB_ALIAS)
        _adopt_data(accept_lost_keys)


def _adopt_data(accept_lost_keys: bool) -> None:
    """Refuse data that the keyring is too old for, and have the index built anew."""
    if accept_lost_keys:
        recovery.record_again()
        LedgerHead.objects.update(newest_key=0)  # or no key would be issued
        LedgerHead.objects.update(newest_key=keyring.issue([None])[0])  # newer than any that is lost
    install.require_current_keyring()
    Installation.objects.update(index_version="")


def _restart_logs(actor_name: str) -> int:
    """Before anything else can sign under the old origin. Returns the number of erasures in the data."""
    stranded.note()
    applied = Erasure.objects.filter(plan__isnull=False)
    for erasure in applied.filter(status=ErasureStatus.CERTIFIED).select_related("tenant").defer("plan"):
        finishing.keep_certificate(erasure, erasure.tenant)  # later, its old origin would pass for the newest
    for tenant in Tenant.objects.order_by("id"):
        checkpoint.restart_log(actor=Actor(tenant, actor_name, Role.ADMIN))
    return applied.count()


def _replay(applied_before: int) -> Finished:
    install.open_installation()  # builds the index, and repeats later revocations and erasures
    transactions.clear_journals()
    applied = Erasure.objects.filter(plan__isnull=False)
    if unfinished := applied.exclude(status=ErasureStatus.CERTIFIED).first():
        raise Conflict(
            f"The data is restored, but erasure {unfinished.uid} is {unfinished.status}. "
            "Run `memdocket verify --deep`, then resume it or erase again."
        )
    return Finished(applied.count() - applied_before, _count_lost())


def _count_lost() -> int:
    lost = 0
    for model in SEALED_MODELS.values():
        needed = model._default_manager.exclude(sealed=None).values_list("key_id", flat=True).iterator(_CHUNK)
        while chunk := set(islice(needed, _CHUNK)):
            lost += len(chunk) - len(keyring.fetch(chunk))
    return lost
