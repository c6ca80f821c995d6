"""Checkpoints, proofs and public keys."""

import base64
from datetime import datetime

from governance.errors import Invalid
from governance.models import Checkpoint, Event, Installation, LedgerHead, SigningKey
from governance.proofs import merkle, notes
from governance.queries.actors import OVERSEERS, Actor
from governance.storage import keyring, ledger, signing


def head(*, actor: Actor) -> LedgerHead:
    return LedgerHead.objects.get(tenant=actor.tenant)


def latest_checkpoint(*, actor: Actor) -> Checkpoint | None:
    return Checkpoint.objects.filter(tenant=actor.tenant).first()


def witnesses() -> list[tuple[datetime, datetime]]:
    """Each one's first and last look, the oldest first."""
    looks = sorted(Installation.objects.get().witnesses.items())
    return [(datetime.fromisoformat(first), datetime.fromisoformat(last)) for first, last in looks]


def consistency(old_size: int, size: int | None, *, actor: Actor) -> list[bytes]:
    current = head(actor=actor).size
    size = current if size is None else size
    if not 1 <= old_size <= size <= current:
        raise Invalid(f"from, to: must satisfy 1 <= from <= to <= {current}, the size of the log")
    return merkle.consistency_proof(old_size, size, ledger.subtrees(actor.tenant.id))


def inclusion(seq: int, size: int | None, *, actor: Actor) -> tuple[bytes, int, list[bytes]]:
    """An event's leaf, the size of the tree, and the leaf's proof in it."""
    actor.require(OVERSEERS, "read ledger entries")
    current = head(actor=actor).size
    size = current if size is None else size
    if not 1 <= seq <= size <= current:
        raise Invalid(f"seq, size: must satisfy 1 <= seq <= size <= {current}, the size of the log")
    event = Event.objects.get(id=ledger.event_id(actor.tenant.id, seq))
    return bytes(event.leaf), size, merkle.inclusion_proof(seq - 1, size, ledger.subtrees(actor.tenant.id))


def public_keys() -> list[dict[str, str]]:
    """The key that signs now, then the retired ones."""
    name = signing.key_name()
    with keyring.reachable():
        keys = list(SigningKey.objects.order_by("-id").values_list("public_key", flat=True))
    return [
        {"public_key": key, "verifier_key": notes.verifier_key(name, base64.b64decode(key))} for key in keys
    ]
