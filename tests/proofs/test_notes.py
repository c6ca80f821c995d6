import base64
import hashlib

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from governance.proofs import notes

KEY, WITNESS = Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()
PUBLIC = KEY.public_key().public_bytes_raw()
CHECKPOINT = notes.Checkpoint("log.example/a", 12, bytes(range(32)))
NOTE = notes.sign(CHECKPOINT.text, "log.example", KEY)


def test_a_note_has_the_layout_that_c2sp_gives():
    key_id = hashlib.sha256(b"log.example\n\x01" + PUBLIC).digest()[:4]
    text = f"log.example/a\n12\n{base64.b64encode(bytes(range(32))).decode()}\n"
    assert f"{text}\n— log.example {base64.b64encode(key_id + KEY.sign(text.encode())).decode()}\n" == NOTE
    assert notes.verifier_key("log.example", PUBLIC).startswith(f"log.example+{key_id.hex()}+")
    assert notes.Checkpoint.parse(notes.open_note(NOTE, PUBLIC)) == CHECKPOINT


def test_a_witness_may_sign_too():
    cosigned = NOTE + notes.sign(CHECKPOINT.text, "witness.example", WITNESS).rpartition("\n\n")[2]
    assert notes.open_note(cosigned, PUBLIC) == CHECKPOINT.text


def test_no_character_can_change():
    for n, character in enumerate(NOTE):
        with pytest.raises(notes.BadNote):
            notes.open_note(NOTE[:n] + chr(ord(character) + 1) + NOTE[n + 1 :], PUBLIC)


@pytest.mark.parametrize(
    "note", ["", CHECKPOINT.text, NOTE[:-1], notes.sign(CHECKPOINT.text, "log.example", WITNESS)]
)
def test_what_the_key_did_not_sign_does_not_open(note):
    with pytest.raises(notes.BadNote):
        notes.open_note(note, PUBLIC)


def test_a_public_key_is_read_in_both_spellings():
    bare, verifier = base64.b64encode(PUBLIC).decode(), notes.verifier_key("log.example", PUBLIC)
    assert notes.public_key_from(f" {bare}\n") == notes.public_key_from(verifier) == PUBLIC
    for wrong in ("", bare[:-4], "é" * 44, f"x{verifier}"):
        with pytest.raises(notes.BadNote):
            notes.public_key_from(wrong)
