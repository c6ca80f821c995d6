"""Certificates of erasure: issuing them, and checking them with nothing but a public key."""

import base64
import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any

import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from governance.proofs import merkle, notes
from governance.proofs.sealing import sha256

VERSION = 1
LEAF_TYPE = "erasure_certified"
_ACCENTS = re.compile("[\u0300-\u036f]")

Certificate = dict[str, Any]


class BadCertificate(ValueError):
    pass


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _decode(written: Any) -> bytes:
    """One spelling only, so that no change to a certificate goes unnoticed."""
    if isinstance(written, str) and encode(data := base64.b64decode(written)) == written:
        return data
    raise ValueError("is not base64")


_Binary = Annotated[bytes, BeforeValidator(_decode)]


class _Inclusion(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    entry: _Binary
    index: int
    proof: list[_Binary]
    checkpoint: str


class _Envelope(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    body: dict[str, Any]
    public_key: _Binary
    signature: _Binary
    inclusion: _Inclusion


def subject_commitment(salt: bytes, name: str) -> str:
    return encode(sha256(salt + unicodedata.normalize("NFC", name).encode()))


def name_commitment(salt: bytes, name: str) -> str:
    """As `subject_commitment`, but the same whatever the case, accents, punctuation and spacing."""
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    words = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in letters).split()
    return encode(sha256(salt + b"\0" + " ".join(words).encode()))


def is_about(body: dict[str, Any], salt: bytes, name: str) -> bool:
    """A certificate of release 1 has only the name exactly as it was given."""
    exact = body["subject_commitment"] == subject_commitment(salt, name)
    return exact or name_commitment(salt, name) in body.get("name_commitments", ())


def body_digest(body: dict[str, Any]) -> str:
    return sha256(rfc8785.dumps(body)).hex()


def issue(
    body: dict[str, Any],
    key: Ed25519PrivateKey,
    *,
    entry: bytes,
    index: int,
    proof: Sequence[bytes],
    checkpoint: str,
) -> Certificate:
    return {
        "body": body,
        "public_key": encode(key.public_key().public_bytes_raw()),
        "signature": encode(key.sign(rfc8785.dumps(body))),
        "inclusion": {
            "entry": encode(entry),
            "index": index,
            "proof": [encode(node) for node in proof],
            "checkpoint": checkpoint,
        },
    }


def parse(written: str | bytes) -> Certificate:
    """A certificate's JSON, or a saved reply that holds one."""
    try:
        found = json.loads(written, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise BadCertificate(f"It cannot be read as JSON: {error}.") from None
    if isinstance(found, dict) and "body" not in found:
        found = found.get("certificate")
    if not isinstance(found, dict):
        raise BadCertificate("It is JSON, but not a certificate: it has no body.")
    return found


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader would see the first of two values, and the signature would cover the second."""
    if len(found := dict(pairs)) != len(pairs):
        raise ValueError("a field stands twice")
    return found


def verify(certificate: Certificate, *public_keys: bytes) -> notes.Checkpoint:
    """Raises unless one of these keys signed it and a log that holds it. Returns that log's checkpoint."""
    try:
        given = _Envelope.model_validate(certificate)
        signed = rfc8785.dumps(given.body)
    except ValidationError as error:
        [first, *_] = error.errors()
        raise BadCertificate(f"{'.'.join(map(str, first['loc']))!r} is malformed: {first['msg']}.") from None
    except (ValueError, RecursionError):
        raise BadCertificate("Its body has no canonical form.") from None
    if given.body.get("version") != VERSION:
        raise BadCertificate(f"Its version is not {VERSION}, the one that this release can check.")
    if given.public_key not in public_keys:
        raise BadCertificate("It is signed with another key than the one given.")
    try:
        Ed25519PublicKey.from_public_bytes(given.public_key).verify(given.signature, signed)
    except InvalidSignature:
        raise BadCertificate("Its signature does not match its body.") from None
    return _verify_inclusion(given)


def _verify_inclusion(given: _Envelope) -> notes.Checkpoint:
    body, inclusion = given.body, given.inclusion
    try:
        checkpoint = notes.Checkpoint.parse(notes.open_note(inclusion.checkpoint, given.public_key))
    except notes.BadNote as error:
        raise BadCertificate(f"Its checkpoint does not verify. {error}") from None
    leaf = merkle.leaf_hash(inclusion.entry)
    if not merkle.verify_inclusion(leaf, inclusion.index, checkpoint.size, inclusion.proof, checkpoint.root):
        raise BadCertificate("Its proof does not lead from its ledger entry to the checkpoint's root.")
    expected = {
        "type": LEAF_TYPE,
        "tenant": body.get("tenant"),
        "seq": inclusion.index + 1,
        "data": {"certificate": body.get("id"), "sha256": body_digest(body)},
    }
    entry = json.loads(inclusion.entry)
    if any(entry.get(name) != value for name, value in expected.items()):
        raise BadCertificate("Its ledger entry is about something else.")
    return checkpoint
