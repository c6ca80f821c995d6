"""Changing the master secret.

One transaction on the keyring decides: before it the old secret opens everything, and after it the new one.
The new secret is durable before that, and whatever is left after it is finished by the next start.
"""

from dataclasses import dataclass
from pathlib import Path

from governance import master_secret
from governance.actions import install, reseal
from governance.errors import Invalid, Unavailable
from governance.master_secret import NEW_VARIABLE, VARIABLE, Secret
from governance.models import KEYRING
from governance.storage import key_backup, keyring, master_keys, rewrapping, transactions


@dataclass(frozen=True)
class Rotated:
    keys: int | None  # None if the new secret was in use already
    in_home: bool
    backup: Path | None  # the keys' folder
    backup_replaced: bool


def rotate_master_secret(*, actor_name: str) -> Rotated:
    with install.alone():
        new, count = _new_secret(), None
        if new.check != master_keys.follow().secret.check:
            count = _rewrap_under(new)
        finished = reseal.finish(actor_name=actor_name)
        replaced = key_backup.try_to_catch_up()
    if not finished:
        raise Unavailable(
            "The new master secret is in use, but a long read (a backup, export or verify) keeps keys under "
            "the old one in the database's files. When it ends, any command clears them.",
            code="journal_busy",
        )
    return Rotated(count, new.in_home, key_backup.remembered(), replaced)


def follow() -> None:
    """Before a session or a password link is trusted. A keyring that is down must not stop sign-in."""
    try:
        master_keys.follow()
    except Unavailable as error:
        if error.code == "secret_rotated":
            raise


def _new_secret() -> Secret:
    keys = master_keys.follow()
    if given := master_secret.from_variable(NEW_VARIABLE):
        if given.check in keys.kept.earlier:
            raise Invalid(
                f"{master_secret.set_by(NEW_VARIABLE)} gives a secret that was retired. Make a new one."
            )
        return given
    if source := master_secret.set_by(VARIABLE):
        raise Invalid(
            f"The master secret comes from {source}, which Memdocket does not write to. Store a new secret "
            f"safely, and give it as well in {NEW_VARIABLE}, {NEW_VARIABLE}_FILE or {NEW_VARIABLE}_COMMAND."
        )
    return master_secret.generate()


def _rewrap_under(new: Secret) -> int:
    with keyring.reachable(), transactions.writing(KEYRING):
        rewrapping.lock_keys()
        # Only under the lock is it certain that an earlier attempt will not commit, and need its file.
        keys = master_keys.follow()
        master_secret.settle(keys.secret)
        if new.in_home:
            new.save(master_secret.new_file())
        count = rewrapping.rewrap(keys.succeeded_by(new))
    master_secret.use(new)
    return count
