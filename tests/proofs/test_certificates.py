import base64
import hashlib
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from governance.proofs import certificates
from governance.proofs.certificates import BadCertificate


@pytest.fixture
def issued(crm, admin):
    crm.admit("Ilse Marten keeps bees.")
    crm.admit("Corvin Hale owns a bookshop.")
    return admin.post("/erasures", subject="Ilse Marten").json()["certificate"]


@pytest.fixture
def key(admin):
    return base64.b64decode(admin.get("/keys").json()["keys"][0]["public_key"])


def altered(value):
    """Every copy of a JSON value with one part changed, removed or added."""
    if isinstance(value, dict):
        yield value | {"more": 1}
        for name, part in value.items():
            yield {other: each for other, each in value.items() if other != name}
            yield from (value | {name: each} for each in altered(part))
    elif isinstance(value, list):
        yield value + value[-1:]
        for n, part in enumerate(value):
            yield value[:n] + value[n + 1 :]
            yield from ([*value[:n], each, *value[n + 1 :]] for each in altered(part))
    elif isinstance(value, str):
        yield from (value[:n] + chr(ord(value[n]) + 1) + value[n + 1 :] for n in range(len(value)))
        yield from (value + " ", None)
    else:
        yield from (value + 1, value - 1, str(value), None)


def test_changing_any_field_fails(issued, key):
    assert certificates.verify(issued, key).size == issued["inclusion"]["index"] + 1
    forgeries = list(altered(issued))
    assert len(forgeries) > 1000
    for forged in forgeries:
        with pytest.raises(BadCertificate):
            certificates.verify(forged, key)


def test_another_key_cannot_sign_it(issued, key):
    other = Ed25519PrivateKey.generate()
    signed = certificates.issue(issued["body"], other, entry=b"", index=0, proof=[], checkpoint="")
    forged = signed | {"inclusion": issued["inclusion"]}
    for certificate, public_key, cause in [
        (forged, key, "another key"),
        (forged | {"public_key": issued["public_key"]}, key, "signature does not match"),
        (forged, other.public_key().public_bytes_raw(), "checkpoint does not verify"),
    ]:
        with pytest.raises(BadCertificate, match=cause):
            certificates.verify(certificate, public_key)


def test_another_certificates_proof_does_not_serve(issued, key, admin):
    second = admin.post("/erasures", subject="Corvin Hale").json()["certificate"]
    with pytest.raises(BadCertificate, match="about something else"):
        certificates.verify(issued | {"inclusion": second["inclusion"]}, key)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_and_shells_save_it(issued, encoding):
    for saved in (issued, {"certificate": issued, "subject_salt": ""}):
        assert certificates.parse(json.dumps(saved, indent=2, ensure_ascii=False).encode(encoding)) == issued


@pytest.mark.parametrize("written", [b"", b"[]", b"\xff", b"{}", b'{"body": 1, "body": 2}', b"[" * 100_000])
def test_what_is_no_certificate_is_refused(written):
    with pytest.raises(BadCertificate):
        certificates.parse(written)


def test_the_commitment_is_to_the_composed_name():
    expected = base64.b64encode(hashlib.sha256(b"salt" + "Zo\u00eb".encode()).digest()).decode()
    assert certificates.subject_commitment(b"salt", "Zoe\u0308") == expected
