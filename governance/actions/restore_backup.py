"""Putting a backup back, without undoing an erasure, forking a signed log or replacing a keyring."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections

from governance import home
from governance.actions import backup, checkpoint, install
from governance.actions.erase import finishing
from governance.errors import Conflict, Invalid, Unavailable
from governance.models import (
    KEYRING,
    SEALED_MODELS,
    Erasure,
    ErasureRecord,
    ErasureStatus,
    Installation,
    Keyring,
    RecordKey,
    Role,
    Tenant,
)
from governance.queries.actors import Actor
from governance.storage import dumps, keyring, manifests, sql, transactions
from governance.storage.manifests import Manifest, Part
from governance.storage.plans import Plan

_CHUNK = 500


@dataclass(frozen=True)
class Restored:
    taken_at: datetime
    kept_keyring: bool
    replayed: int


def restore(
    folder: Path,
    *,
    actor_name: str,
    keyring_folder: Path | None = None,
    erasures_folder: Path | None = None,
    allow_erased_to_return: bool = False,
    replace: bool = False,
) -> Restored:
    """Each database is loaded in one transaction, so a restore that fails can simply be run again."""
    data = manifests.read(folder / backup.DATA_FOLDER, "data")
    keyring_folder = keyring_folder or folder / backup.KEYRING_FOLDER
    home.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("setup"):
        _require_nobody_else()
        kept_keyring = _has_keyring_of(data)
        if install.has_row(Installation, DEFAULT_DB_ALIAS) and not replace:
            raise Conflict("The database holds data. Back it up, then give --replace to discard it.")
        if kept_keyring and erasures_folder:
            raise Invalid("--erasures goes with a keyring from a backup, but a keyring is in place here.")
        if not kept_keyring:
            _check_old_keyring(data, keyring_folder, erasures_folder, allow_erased_to_return)
        _provide_secret(data, keyring_folder)
        install.migrate()
        if not kept_keyring:
            _load_keyring(keyring_folder, erasures_folder)
        _load_data(folder / backup.DATA_FOLDER)
        applied = _restart_logs(actor_name)
    return Restored(data.taken_at, kept_keyring, _replay(applied))


def finish(*, actor_name: str) -> int:
    """For a database that other tools have put back. Returns the number of erasures carried out again."""
    if not (home.has_secret() and install.has_row(Installation, DEFAULT_DB_ALIAS)):
        raise Invalid("There is no restore to finish: the database is empty, or the master secret missing.")
    home.folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    with home.lock("setup"):
        _require_nobody_else()
        install.migrate()
        install.pair_with_keyring()
        with transactions.writing():
            _adopt_data()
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


def _has_keyring_of(data: Manifest) -> bool:
    with keyring.reachable():
        if not install.has_row(Keyring, KEYRING):
            return False
        if Keyring.objects.get().installation != data.installation:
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


def _check_old_keyring(data: Manifest, folder: Path, erasures_folder: Path | None, allowed: bool) -> None:
    if not folder.exists():
        raise Invalid(f"There is no keyring here, and none at {folder}. Name its backup with --keyring.")
    old = _companion(data, folder, "keyring")
    if erasures_folder:
        _companion(data, erasures_folder, "erasures")
        known, latest = (
            {(row["tenant_uid"], row["uid"]) for row in dumps.read(ErasureRecord, each)}
            for each in (folder, erasures_folder)
        )
        if not known <= latest:
            raise Invalid(f"{erasures_folder} lacks erasures that the keyring's backup has. Give the latest.")
    elif not allowed:
        raise Conflict(
            f"With the keyring from the backup, whoever was erased since {old.taken_at:%Y-%m-%d %H:%M} UTC "
            "would return. Give the latest erasure records with --erasures, or --allow-erased-to-return."
        )


def _provide_secret(data: Manifest, folder: Path) -> None:
    if not home.has_secret():
        name = home.secret_file().name
        if not folder.exists() or name not in _companion(data, folder, "keyring").sha256:
            raise Invalid(f"There is no master secret here or in {folder}. Set {home.SECRET_VARIABLE}.")
        home.write_private(home.secret_file(), (folder / name).read_text("ascii"))
    if home.derived_key("check").hex() != data.secret_check:
        raise Unavailable(
            "The master secret here is not the one that the backup was sealed with.", code="wrong_secret"
        )


def _load_keyring(folder: Path, erasures_folder: Path | None) -> None:
    with keyring.reachable(), transactions.writing(KEYRING):
        for model in dumps.tables(KEYRING):
            dumps.load(model, dumps.read(model, folder if model is RecordKey else erasures_folder or folder))
        later = dumps.read(RecordKey, erasures_folder) if erasures_folder else iter(())
        while chunk := list(islice(later, _CHUNK)):
            present = keyring.fetch([row["id"] for row in chunk])
            dumps.load(RecordKey, [row for row in chunk if row["id"] not in present])
        for record in ErasureRecord.objects.iterator(1):
            plan = Plan.model_validate(record.plan)
            keyring.destroy([*plan.keys, plan.own_key] if record.certificate else plan.keys)


def _load_data(folder: Path) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.constraint_checks_disabled(), transactions.writing():
        dumps.empty_database()
        for model in dumps.tables(DEFAULT_DB_ALIAS):
            dumps.load(model, dumps.read(model, folder))
        connection.check_constraints()
        _adopt_data()


def _adopt_data() -> None:
    """Refuse data that the keyring is too old for, and have the index built anew."""
    older = Conflict(
        "The keyring here is older than the data: it lacks keys or erasures. "
        "Move it aside, and restore with a later one."
    )
    for model in SEALED_MODELS.values():
        needed = model._default_manager.exclude(sealed=None).values_list("key_id", flat=True).iterator(_CHUNK)
        while chunk := set(islice(needed, _CHUNK)):
            if len(keyring.fetch(chunk)) < len(chunk):
                raise older
    done = Erasure.objects.filter(plan__isnull=False).exclude(status=ErasureStatus.APPLIED)
    if {*done.values_list("uid", flat=True)} - {*ErasureRecord.objects.values_list("uid", flat=True)}:
        raise older
    Installation.objects.update(index_version="")


def _restart_logs(actor_name: str) -> int:
    """Before anything else can sign under the old origin. Returns the number of erasures in the data."""
    applied = Erasure.objects.filter(plan__isnull=False)
    for erasure in applied.filter(status=ErasureStatus.CERTIFIED).select_related("tenant").defer("plan"):
        finishing.keep_certificate(erasure, erasure.tenant)  # later, its old origin would pass for the newest
    for tenant in Tenant.objects.order_by("id"):
        checkpoint.restart_log(actor=Actor(tenant, actor_name, Role.ADMIN))
    return applied.count()


def _replay(applied_before: int) -> int:
    install.open_installation()  # builds the index, then carries out the erasures that the data lacks
    transactions.clear_journals()
    applied = Erasure.objects.filter(plan__isnull=False)
    if unfinished := applied.exclude(status=ErasureStatus.CERTIFIED).first():
        raise Conflict(
            f"The data is restored, but erasure {unfinished.uid} is {unfinished.status}. "
            "Run `memdocket verify --deep`, then resume it or erase again."
        )
    return applied.count() - applied_before
