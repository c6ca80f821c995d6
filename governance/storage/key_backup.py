"""The one backup of the keyring, which each backup, erasure and revocation replaces.

Its folder holds numbered copies. A new one is whole before it gets its number, and the others go only
then, so a crash at any moment leaves one to restore from.
"""

import fcntl
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db.models import Max

from governance import clock, home, master_secret
from governance.errors import Conflict, Invalid, Problem
from governance.models import KEYRING, ErasureRecord, KeyBackup, Keyring, RecordKey, Revocation, SigningKey
from governance.storage import dumps, keyring, manifests, master_keys, transactions
from governance.storage.manifests import Manifest, Marks

logger = logging.getLogger(__name__)
_DRAFT = "draft"


def beside(backup: Path, installation: str) -> Path:
    return backup.resolve().parent / f"memdocket-keys-{installation}"


def remembered() -> Path | None:
    with keyring.reachable():
        folder = KeyBackup.objects.values_list("folder", flat=True).first()
    return Path(folder) if folder else None


def latest_in(folder: Path) -> Path:
    """The newest copy. Release 1 wrote just one, into the folder itself."""
    return max(_copies(folder), key=lambda copy: int(copy.name), default=folder)


def move_to(folder: Path) -> None:
    """Copy every key there, and keep that folder up to date from now on, in place of any earlier one."""
    earlier = remembered()
    if folder.exists() and not (folder.is_dir() and all(map(_is_ours, folder.iterdir()))):
        raise Conflict(f"{folder} is in use. Name a new or empty folder for the keys.", code="exists")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.sync_folder(folder.parent)
    with _locked(folder), keyring.reachable():
        _own_manifest(folder)
        with transactions.writing(KEYRING):
            KeyBackup.objects.update_or_create(id=1, defaults={"folder": str(folder)})
        try:
            _replace(folder, None)
        except BaseException:
            with transactions.writing(KEYRING):
                KeyBackup.objects.update(folder=str(earlier or ""))
            raise
    if earlier and earlier.is_dir() and not earlier.samefile(folder):
        with _locked(earlier):
            _discard(earlier)


def catch_up() -> bool:
    """Replace the copy if it is behind. False if no backup was made, or this host lacks its folder."""
    folder = remembered()
    if folder is None or not (folder.is_dir() and _copies(folder)):
        return False
    with _locked(folder), keyring.reachable():
        if remembered() != folder:
            return False
        there, here = _own_manifest(folder), _marks()
        if there is None or there.marks is None or there.marks.destructions != here.destructions:
            _replace(folder, None)
        elif there.marks.changes != here.changes:
            _replace(folder, there)
        else:
            _remove_all_but(latest_in(folder))  # after a crash
    return True


def try_to_catch_up() -> bool:
    """A backup disk that is full or away must hold up no erasure or revocation. The worker tries again."""
    try:
        return catch_up()
    except (OSError, Problem) as error:
        logger.warning("The backup of the keys is behind: %s", error)
        return False


def _is_ours(entry: Path) -> bool:
    return entry.name in (_DRAFT, "lost+found") or entry in _copies(entry.parent)


def _copies(folder: Path) -> list[Path]:
    return [each.parent for each in folder.glob(f"*/{manifests.FILE}") if each.parent.name.isdecimal()]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _marks() -> Marks:
    return Marks(
        newest_key=RecordKey.objects.aggregate(Max("id"))["id__max"] or 0,
        destructions=[KeyBackup.objects.get().destructions, ErasureRecord.objects.count()],
        changes=[
            ErasureRecord.objects.exclude(certificate="").count(),
            Revocation.objects.aggregate(Max("id"))["id__max"] or 0,
            SigningKey.objects.count(),
        ],
    )


def _own_manifest(folder: Path) -> Manifest | None:
    """Refuses to lose a copy that holds what this keyring does not, as a rehearsed restore would."""
    if not _copies(folder):
        return None
    there = manifests.parse(latest_in(folder))
    if there.installation != Keyring.objects.get().installation or there.part != "keyring":
        raise Conflict(f"{folder} is in use by another installation, or is no backup of keys.", code="exists")
    newest = there.marks and there.marks.newest_key
    if (newest and not keyring.has_issued(newest)) or there.rows[
        "erasurerecord"
    ] > ErasureRecord.objects.count():
        raise Conflict(
            f"{folder} holds keys or erasures that this keyring lacks, so it is not replaced. "
            "Name another folder with `memdocket backup --keyring`.",
            code="exists",
        )
    return there


def _replace(folder: Path, same_keys: Manifest | None) -> None:
    """With `same_keys`, none was destroyed since that copy, and its file of keys is taken over."""
    old, draft = latest_in(folder), folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    try:
        _write(draft, old, same_keys)
    except BaseException:
        shutil.rmtree(draft, ignore_errors=True)
        raise
    new = draft.rename(folder / str(int(old.name) + 1 if old != folder else 1))
    home.sync_folder(folder)
    _remove_all_but(new)


def _write(draft: Path, old: Path, same_keys: Manifest | None) -> None:
    secret, taken_at, rows = master_keys.follow().secret, clock.now(), {}
    with transactions.snapshot(KEYRING):
        ring = Keyring.objects.get()
        if ring.secret_check != secret.check:
            raise Conflict("The master secret was rotated just now. Try again.")
        if secret.in_home:
            secret.save(draft / master_secret.FILE_NAME)
        installation, marks = ring.installation, _marks()
        for model in dumps.tables(KEYRING):
            name = str(model._meta.model_name)
            if model is RecordKey and _took_over(draft, old, same_keys, marks):
                assert same_keys is not None
                rows[name] = same_keys.rows[name]
            else:
                rows[name] = dumps.write(model, [model._default_manager.all()], draft)
    manifests.write(draft, "keyring", installation, taken_at, rows, marks=marks)


def _took_over(draft: Path, old: Path, same_keys: Manifest | None, marks: Marks) -> bool:
    if not (same_keys and same_keys.marks and same_keys.marks.destructions == marks.destructions):
        return False
    try:
        manifests.read(old, "keyring")  # or damage would pass under a new checksum
    except Invalid:
        return False
    name = dumps.file_name(RecordKey)
    with (old / name).open("rb") as source, (draft / name).open("xb") as copy:
        os.fchmod(copy.fileno(), 0o600)
        shutil.copyfileobj(source, copy)
        copy.flush()
        os.fsync(copy.fileno())
    marks.newest_key = same_keys.marks.newest_key
    return True


def _remove_all_but(kept: Path) -> None:
    _remove(kept.parent, [each for each in _copies(kept.parent) if each != kept])


def _discard(folder: Path) -> None:
    """The folder that was left, unless it holds something that is not in the new one."""
    try:
        _own_manifest(folder)
    except Problem:
        return
    _remove(folder, _copies(folder))


def _remove(folder: Path, copies: list[Path]) -> None:
    """By way of the draft's name, so that a crash leaves no half of a copy that nothing would clear away."""
    draft = folder / _DRAFT
    if not (copies or draft.exists()):
        return
    if draft.exists():
        shutil.rmtree(draft)
    for copy in copies:
        shutil.rmtree(copy.rename(draft))
    home.sync_folder(folder)
