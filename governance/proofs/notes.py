"""C2SP signed notes (Ed25519) and the checkpoints that they carry."""

import base64
import re
from dataclasses import dataclass
from typing import Self

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from governance.proofs.sealing import sha256

_ED25519 = b"\x01"
_SIGNATURE_LINE = re.compile(r"— ([^\s+]+) ([A-Za-z0-9+/]{7,}={0,2})")
_CHECKPOINT = re.compile(r"([^\n]+)\n(0|[1-9][0-9]{0,18})\n([A-Za-z0-9+/]{43}=)\n")


class BadNote(ValueError):
    pass


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    @property
    def text(self) -> str:
        return f"{self.origin}\n{self.size}\n{base64.b64encode(self.root).decode()}\n"

    @classmethod
    def parse(cls, text: str) -> Self:
        """From a checkpoint's text or its whole note. This checks no signature: `open_note` does."""
        if not (found := _CHECKPOINT.match(text)):
            raise BadNote("A checkpoint starts with three lines: its origin, its size and its root.")
        return cls(found[1], int(found[2]), base64.b64decode(found[3]))


def key_id(name: str, public_key: bytes) -> bytes:
    return sha256(name.encode() + b"\n" + _ED25519 + public_key)[:4]


def verifier_key(name: str, public_key: bytes) -> str:
    return f"{name}+{key_id(name, public_key).hex()}+{base64.b64encode(_ED25519 + public_key).decode()}"


def public_key_from(written: str) -> bytes:
    """From a verifier key, or from the base64 of a bare key."""
    written = written.strip()
    try:
        if len(bare := base64.b64decode(written[-44:], validate=True)) == 32 and len(written) == 44:
            return bare
        name = written.partition("+")[0]
        if len(bare) == 33 and verifier_key(name, bare[1:]) == written:
            return bare[1:]
    except ValueError:
        pass
    raise BadNote("A public key is 44 characters of base64, or a verifier key (name+id+key).")


def sign(text: str, name: str, key: Ed25519PrivateKey) -> str:
    signature = key_id(name, key.public_key().public_bytes_raw()) + key.sign(text.encode())
    return f"{text}\n— {name} {base64.b64encode(signature).decode()}\n"


def open_note(note: str, *public_keys: bytes) -> str:
    """The note's text, if one of these keys signed it. Others' signatures (a witness's, say) are ignored."""
    text, blank, lines = note.rpartition("\n\n")
    if not blank or not lines.endswith("\n") or re.search(r"[\x00-\x09\x0b-\x1f\ud800-\udfff]", note):
        raise BadNote("A signed note is lines of text, a blank line, and lines of signatures.")
    text, signed = text + "\n", False
    for name, signature in map(_signature, lines[:-1].split("\n")):
        for key in public_keys:
            if key_id(name, key) == signature[:4]:
                try:
                    Ed25519PublicKey.from_public_bytes(key).verify(signature[4:], text.encode())
                except InvalidSignature:
                    raise BadNote("The note's signature does not match its text.") from None
                signed = True
    if not signed:
        raise BadNote("The note is not signed with this key.")
    return text


def _signature(line: str) -> tuple[str, bytes]:
    found = _SIGNATURE_LINE.fullmatch(line)
    if not found or len(found[2]) % 4 or base64.b64encode(base64.b64decode(found[2])).decode() != found[2]:
        raise BadNote("A signature line is an em dash, a key's name, and base64.")
    return found[1], base64.b64decode(found[2])
