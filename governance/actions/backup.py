"""Copying a running installation."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS
from django.db.models import QuerySet

from governance import clock, home
from governance.errors import Conflict
from governance.models import KEYRING, ErasureRecord, Installation, RecordKey
from governance.storage import dumps, keyring, manifests, transactions
from governance.storage.manifests import Manifest, Part
from governance.storage.plans import Plan

DATA_FOLDER, KEYRING_FOLDER = "data", "keyring"
_KEYS_PER_QUERY = 500


def back_up(folder: Path, keyring_folder: Path | None = None) -> Manifest:
    """Data first: a key is stored before its record, so the later keyring has every key that the data needs.

    If an erasure comes between the two, the keyring has its record, and a restore carries it out again.
    """
    with ExitStack() as made:
        made.enter_context(_new_folder(folder))
        data = made.enter_context(_new_folder(folder / DATA_FOLDER))
        keys = made.enter_context(_new_folder(keyring_folder or folder / KEYRING_FOLDER))
        manifest = _copy(DEFAULT_DB_ALIAS, data, "data")
        if home.setting(home.SECRET_VARIABLE) is None:  # one from the environment never touches the disk
            home.write_private(keys / home.secret_file().name, home.secret_file().read_text("ascii"))
        with keyring.reachable():
            _copy(KEYRING, keys, "keyring")
    return manifest


def back_up_erasures(folder: Path) -> Manifest:
    """What brings an older keyring up to date on erasures: all of this one but the ordinary record keys."""
    with _new_folder(folder), keyring.reachable():
        return _copy(KEYRING, folder, "erasures")


def _copy(alias: str, folder: Path, part: Part) -> Manifest:
    installation, taken_at, rows = Installation.objects.get().uid, clock.now(), {}
    with transactions.snapshot(alias):
        for model in dumps.tables(alias):
            only_some = part == "erasures" and model is RecordKey
            chosen = _keys_of_bystanders() if only_some else [model._default_manager.all()]
            rows[str(model._meta.model_name)] = dumps.write(model, chosen, folder)
    return manifests.write(folder, part, installation, taken_at, rows)


def _keys_of_bystanders() -> Iterator[QuerySet[Any]]:
    """An erasure seals what survives under new keys, which an older keyring lacks."""
    for plan in ErasureRecord.objects.values_list("plan", flat=True).iterator(1):
        keys = [step.new_key for step in Plan.model_validate(plan).steps if step.new_key]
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
