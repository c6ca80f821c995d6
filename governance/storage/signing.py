"""The installation's Ed25519 keys."""

import base64

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from governance import clock
from governance.errors import Damaged
from governance.models import Keyring, SigningKey
from governance.proofs.sealing import DoesNotOpen
from governance.storage import keyring, master_keys


def create_key() -> str:
    """Call it inside a transaction on the keyring."""
    Keyring.objects.select_for_update().get()  # so that the master secret is not rotated meanwhile
    private_key = Ed25519PrivateKey.generate()
    public_key = base64.b64encode(private_key.public_key().public_bytes_raw()).decode()
    wrapped = keyring.wrapper().seal(private_key.private_bytes_raw(), f"signing/{public_key}")
    SigningKey.objects.create(public_key=public_key, wrapped=wrapped, created_at=clock.now())
    return public_key


def current_key() -> Ed25519PrivateKey:
    return all_keys()[-1]


def all_keys() -> list[Ed25519PrivateKey]:
    """The oldest first. Only the present master secret counts, or a retired one could slip a key in."""
    while True:
        keys = master_keys.follow()
        with keyring.reachable():
            rows = list(SigningKey.objects.order_by("id"))
        if master_keys.follow() is keys:
            break
    try:
        opened = [keys.sealer.open(bytes(row.wrapped), f"signing/{row.public_key}") for row in rows]
    except DoesNotOpen as error:
        raise Damaged(f"In the keyring, {error}.") from None
    return [Ed25519PrivateKey.from_private_bytes(each) for each in opened]


def key_name() -> str:
    with keyring.reachable():
        return f"memdocket/{Keyring.objects.get().installation}"
