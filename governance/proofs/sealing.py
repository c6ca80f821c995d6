"""Authenticated encryption and keyed hashes.

A sealed value is: one version byte, a 12-byte random nonce, and AES-256-GCM ciphertext with its tag.
The version byte and the place where the value is stored are its associated data, so a value that is
moved to another row does not open.
"""

import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes, hmac
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

VERSION = b"\x01"
RECORD_KEY_SIZE = 64  # one half encrypts, the other commits
CIPHER_KEY_SIZE = 32
_NONCE_END = 13


class DoesNotOpen(ValueError):
    pass


class Sealer:
    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key[:CIPHER_KEY_SIZE])

    def seal(self, plain: bytes, place: str) -> bytes:
        nonce = os.urandom(12)
        return VERSION + nonce + self._cipher.encrypt(nonce, plain, VERSION + place.encode())

    def open(self, sealed: bytes, place: str) -> bytes:
        if sealed[:1] != VERSION:
            raise DoesNotOpen(f"{place} is sealed in a format that this release does not know")
        try:
            return self._cipher.decrypt(sealed[1:_NONCE_END], sealed[_NONCE_END:], VERSION + place.encode())
        except (InvalidTag, ValueError):
            raise DoesNotOpen(f"{place} does not open with its key") from None


class Hasher:
    """HMAC-SHA-256 under one key."""

    def __init__(self, key: bytes) -> None:
        self._keyed = hmac.HMAC(key, hashes.SHA256())

    def digest(self, message: bytes) -> bytes:
        state = self._keyed.copy()
        state.update(message)
        return state.finalize()

    def number(self, message: str) -> int:
        """63 bits of the digest: what a database's signed integer holds."""
        state = self._keyed.copy()
        state.update(message.encode())
        return int.from_bytes(state.finalize()[:8]) >> 1


def commitment(record_key: bytes, plain: bytes) -> str:
    """Binds the ledger to a record's text, and says nothing once the record's key is destroyed."""
    return Hasher(record_key[CIPHER_KEY_SIZE:]).digest(plain).hex()


def derive(secret: bytes, purpose: str) -> bytes:
    """HKDF-SHA-256 without a salt."""
    return expand(extract(secret), purpose)


def extract(secret: bytes) -> bytes:
    """HKDF's first step (RFC 5869, 2.2). The result gives the secret's keys, but not the secret."""
    return Hasher(bytes(32)).digest(secret)


def expand(root: bytes, purpose: str) -> bytes:
    return HKDFExpand(hashes.SHA256(), 32, info=f"memdocket/1/{purpose}".encode()).derive(root)


def sha256(data: bytes) -> bytes:
    state = hashes.Hash(hashes.SHA256())
    state.update(data)
    return state.finalize()
