"""Sealing and opening the text of rows."""

import json
from collections.abc import Iterable
from typing import TypeVar

from governance.errors import Damaged
from governance.models import SealedRow
from governance.proofs import sealing
from governance.storage import keyring, opened

RowT = TypeVar("RowT", bound=SealedRow)
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def seal(row: SealedRow, issued: tuple[int, bytes] | None = None) -> bytes:
    """Seal `row.content` under a fresh key, or one `issued` for it, and return the key."""
    plain = _encode({name: value for name, value in vars(row.content).items() if value}).encode()
    row.key_id, key = issued or keyring.draw()
    row.sealed = sealing.Sealer(key).seal(plain, row.place)
    row.commitment = sealing.commitment(key, plain)
    return key


def unseal(rows: Iterable[RowT], *, with_commitments: bool = False) -> list[RowT]:
    """Set `content` on rows of any models, with one read of the keyring."""
    rows = list(rows)
    closed = [row for row in rows if not hasattr(row, "content")]
    keys = keyring.fetch({row.key_id for row in closed if row.sealed is not None})
    if any(row.sealed is not None and row.key_id not in keys for row in closed):
        keyring.require_current()  # else the key is lost, which spoils its own record and no other
    for row in closed:
        if row.sealed is None:
            row.content = row.content_class()
        elif row.key_id not in keys:
            row.content, row.is_lost = row.content_class(), True
        elif (key := keys[row.key_id]) is None:
            _read_again(row, with_commitments)
        else:
            _open(row, key, with_commitments)
    opened.note(rows)
    return rows


def _open(row: SealedRow, key: bytes, with_commitment: bool) -> None:
    assert row.sealed is not None
    try:
        plain = sealing.Sealer(key).open(bytes(row.sealed), row.place)
    except sealing.DoesNotOpen as error:
        raise Damaged(f"The record {error}. Run `memdocket verify`.") from None
    row.content = row.content_class(**json.loads(plain))
    if with_commitment:
        row.commitment = sealing.commitment(key, plain)


def _read_again(row: SealedRow, with_commitment: bool) -> None:
    """An erasure came between reading the row and its key: the row is now erased, or sealed anew."""
    destroyed = row.key_id
    row.refresh_from_db()
    if row.key_id == destroyed:
        row.sealed = None
    unseal([row], with_commitments=with_commitment)
