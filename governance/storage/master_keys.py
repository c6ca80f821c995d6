"""What the master secret unlocks, and following it when another process rotates it.

The secret itself only wraps. Keys that must outlive it come from a random root, which the keyring keeps
sealed under it, with the wrapping keys of earlier secrets: those open older backups.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error as DatabaseError
from django.db import connections
from pydantic import BaseModel, ConfigDict

from governance import master_secret
from governance.errors import Damaged, Problem, Unavailable
from governance.master_secret import Secret
from governance.models import KEYRING, KeptKeys, Keyring
from governance.proofs import sealing
from governance.storage import sql

logger = logging.getLogger(__name__)
_PLACE = "kept keys"
_SECONDS_BETWEEN_SEARCHES = 5
# One statement, so that both are from the same side of a rotation.
_READ = f"SELECT secret_check, sealed FROM {Keyring._meta.db_table}, {KeptKeys._meta.db_table}"


class Kept(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", hide_input_in_errors=True)

    version: int = 1
    root: bytes
    ledger_root: bytes  # release 1 derived the events' MACs from its secret, and events never change
    earlier: dict[str, bytes] = {}  # wrapping keys, by their secret's check


class Keys:
    def __init__(self, secret: Secret, sealed: bytes) -> None:
        self.secret, self.sealed, self.sealer = secret, sealed, _sealer_of(secret)
        try:
            self.kept = Kept.model_validate_json(self.sealer.open(sealed, _PLACE))
        except sealing.DoesNotOpen:
            raise Damaged("The keyring's root key is damaged. Put the keyring back from a backup.") from None
        self._sealers = [self.sealer, *map(sealing.Sealer, reversed(self.kept.earlier.values()))]

    def open_any(self, sealed: bytes, place: str) -> bytes:
        """What was sealed under this secret or an earlier one."""
        for sealer in self._sealers[:-1]:
            with suppress(sealing.DoesNotOpen):
                return sealer.open(sealed, place)
        return self._sealers[-1].open(sealed, place)

    def resealed(self, sealed: bytes, place: str) -> bytes:
        """Under this secret. A value that already is, or that opens under none, comes back unchanged."""
        for sealer in self._sealers[1:]:
            with suppress(sealing.DoesNotOpen):
                return self.sealer.seal(sealer.open(sealed, place), place)
        return sealed

    def succeeded_by(self, secret: Secret) -> "Keys":
        earlier = self.kept.earlier | {self.secret.check: sealing.derive(self.secret.raw, "wrapping")}
        return Keys(secret, _sealed(self.kept.model_copy(update={"earlier": earlier}), secret))


class Wrapper:
    """Seals settings under the master secret. Whatever it seals belongs in `actions/reseal.py`."""

    def seal(self, plain: bytes, place: str) -> bytes:
        return follow().sealer.seal(plain, place)

    def open(self, sealed: bytes, place: str) -> bytes:
        """Each request opens its tenant's policy, which a rotation seals anew: so a server learns of one."""
        with suppress(sealing.DoesNotOpen):
            return current().open_any(sealed, place)
        return follow().open_any(sealed, place)


_current: Keys | None = None
_searching = threading.Lock()
_next_search = 0.0


@contextmanager
def reachable() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        connections[KEYRING].close()
        cause = str(error).partition("\n")[0]
        raise Unavailable(f"The keyring cannot be used: {cause}", code="keyring_unavailable") from error


def current() -> Keys:
    """As this process last saw them."""
    return _current or follow()


def follow() -> Keys:
    """As the keyring has them now."""
    global _current
    if (keys := _current) and keys.sealed == _read()[1]:
        return keys
    with _searching:
        check, sealed = _read()
        if not (_current and _current.sealed == sealed):
            _current = Keys(_rotated_to(check) if _current else master_secret.find(check), sealed)
        return _current


def _read() -> tuple[str, bytes]:
    with reachable():
        found = sql.query(_READ, alias=KEYRING)
    if not found:
        raise Unavailable("The keyring is empty. Put the latest one back.", code="key_missing")
    return found[0][0], bytes(found[0][1])


def _rotated_to(check: str) -> Secret:
    """The cause goes to the log and not to callers, and a vault is not asked for every request."""
    global _next_search
    if time.monotonic() >= _next_search:
        try:
            return master_secret.find(check)
        except (Problem, OSError) as error:
            logger.error("The master secret was rotated, and this process lacks the new one. %s", error)
            _next_search = time.monotonic() + _SECONDS_BETWEEN_SEARCHES
    raise Unavailable(
        "The master secret was rotated, and this server has not been given the new one.",
        code="secret_rotated",
    )


def derive(purpose: str) -> bytes:
    kept = current().kept
    return sealing.expand(kept.ledger_root if purpose.startswith("leaf/") else kept.root, purpose)


def create_root(secret: Secret, *, from_release_1: bool) -> None:
    """Call it inside a transaction on the keyring."""
    ledger_root = sealing.extract(secret.raw) if from_release_1 else os.urandom(32)
    KeptKeys.objects.create(sealed=_sealed(Kept(root=os.urandom(32), ledger_root=ledger_root), secret))


def _sealer_of(secret: Secret) -> sealing.Sealer:
    return sealing.Sealer(sealing.derive(secret.raw, "wrapping"))


def _sealed(kept: Kept, secret: Secret) -> bytes:
    return _sealer_of(secret).seal(kept.model_dump_json().encode(), _PLACE)
