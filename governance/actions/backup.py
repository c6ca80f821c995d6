"""Copying a running installation."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import QuerySet

from governance import clock, home
from governance.errors import Conflict, Invalid
from governance.models import KEYRING, ErasureRecord, Installation, RecordKey
from governance.storage import dumps, kept_decisions, key_backup, keyring, manifests, read_log, transactions
from governance.storage.manifests import Manifest, Part
from governance.storage.plans import Plan

DATA_FOLDER = "data"
_KEYS_PER_QUERY = 500


def back_up(folder: Path, keyring_folder: Path | None = None) -> Manifest:
    """Data first: a key is stored before its record, so the later keyring has every key that the data needs.

    If an erasure comes between the two, the keyring has its record, and a restore carries it out again.
    """
    keys = keyring_folder.resolve() if keyring_folder else _usual_place(folder)
    if keys.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(keys):
        raise Invalid(
            f"The keys in {keys} must be apart from the data, or a kept backup would undo erasures."
        )
    with _new_folder(folder), _new_folder(folder / DATA_FOLDER) as data:
        read_log.back_up(data)
        manifest = _copy(DEFAULT_DB_ALIAS, data, "data", keys)
        key_backup.move_to(keys)
    return manifest


def _usual_place(folder: Path) -> Path:
    """Where the last backup put the keys. A place that nobody chose is given up once it has gone."""
    beside, last = key_backup.beside(folder, Installation.objects.get().uid), key_backup.remembered()
    return last if last and (last.exists() or last.name != beside.name) else beside


def update_keys() -> None:
    """For the worker: after an erasure or revocation on a host that could not reach the keys' folder."""
    key_backup.catch_up()


def back_up_erasures(folder: Path) -> Manifest:
    """What brings an older keyring up to date on erasures: all of this one but the ordinary record keys."""
    with _new_folder(folder), keyring.reachable():
        return _copy(KEYRING, folder, "erasures")


def _copy(alias: str, folder: Path, part: Part, keys_folder: Path | None = None) -> Manifest:
    installation, taken_at, rows = Installation.objects.get().uid, clock.now(), {}
    with transactions.snapshot(alias):
        for model in dumps.tables(alias):
            chosen = _keys_of_bystanders() if model is RecordKey else [model._default_manager.all()]
            rows[str(model._meta.model_name)] = dumps.write(model, chosen, folder)
    return manifests.write(folder, part, installation, taken_at, rows, keys_folder=keys_folder)


def _keys_of_bystanders() -> Iterator[QuerySet[Any]]:
    """An erasure seals what survives under new keys, which an older keyring lacks."""
    resealed: set[int] = set()
    for plan in ErasureRecord.objects.values_list("plan", flat=True).iterator(1):
        keys = [step.new_key for step in Plan.model_validate(plan).steps if step.new_key]
        resealed.update(keys)
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            yield RecordKey.objects.filter(id__in=keys[start : start + _KEYS_PER_QUERY])
    keys = sorted(kept_decisions.needed_keys() - resealed)  # and so it does those of later legal holds
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        yield RecordKey.objects.filter(id__in=keys[start : start + _KEYS_PER_QUERY])


@contextmanager
def _new_folder(folder: Path) -> Iterator[Path]:
    """A failure takes away what was written, so that half a backup is never mistaken for one."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Conflict(f"{folder} is in use. Name a new or empty folder.", code="exists")
    existed = folder.exists()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        yield folder
    except BaseException:
        for written in [*folder.iterdir()] if existed else [folder]:
            shutil.rmtree(written) if written.is_dir() else written.unlink()
        raise
    home.sync_folder(folder.parent)
