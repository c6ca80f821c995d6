"""The installation's Ed25519 keys."""

import base64

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from governance import clock
from governance.models import Keyring, SigningKey
from governance.storage import keyring


def create_key() -> str:
    private_key = Ed25519PrivateKey.generate()
    public_key = base64.b64encode(private_key.public_key().public_bytes_raw()).decode()
    wrapped = keyring.wrapper().seal(private_key.private_bytes_raw(), f"signing/{public_key}")
    SigningKey.objects.create(public_key=public_key, wrapped=wrapped, created_at=clock.now())
    return public_key


def current_key() -> Ed25519PrivateKey:
    with keyring.reachable():
        newest = SigningKey.objects.latest("id")
    opened = keyring.wrapper().open(bytes(newest.wrapped), f"signing/{newest.public_key}")
    return Ed25519PrivateKey.from_private_bytes(opened)


def key_name() -> str:
    with keyring.reachable():
        return f"memdocket/{Keyring.objects.get().installation}"
