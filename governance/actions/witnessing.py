"""Answering a witness. It has no token, so it learns aliases, sizes and hashes, and no name."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from governance import clock
from governance.actions import checkpoint
from governance.errors import Damaged, Throttled
from governance.models import Installation, Tenant
from governance.proofs import merkle, notes, statements
from governance.proofs.statements import Log, Statement
from governance.queries import actors
from governance.storage import ledger, signing, transactions

_NOTED_EVERY = timedelta(seconds=10)
_SECONDS_IN_LINE = 2
_answering = threading.Lock()


@dataclass(frozen=True)
class Answer:
    statement: str
    proofs: dict[str, list[bytes]]  # by the tenant's alias
    handovers: list[str]


def answer(nonce: str, last: str | None) -> Answer:
    """One at a time, as anyone may ask."""
    if not _answering.acquire(timeout=_SECONDS_IN_LINE):
        raise Throttled("Another witness is being answered.")
    try:
        return _answer(nonce, last)
    finally:
        _answering.release()


def _answer(nonce: str, last: str | None) -> Answer:
    keys, name = signing.all_keys(), signing.key_name()
    public = [key.public_key().public_bytes_raw() for key in keys]
    seen: dict[str, Log | None] = {}
    # Proofs start only at sizes that were signed here. Others would hand out the hash of any one event.
    with suppress(notes.BadNote):
        seen = Statement.parse(notes.open_note(last or "", *public)).logs
    logs: dict[str, Log | None] = {}
    proofs = {}
    for tenant in actors.all_tenants():
        alias = statements.alias(tenant.uid)
        try:
            logs[alias], proofs[alias] = _log_of(tenant, seen.get(alias))
        except Damaged:
            logs[alias] = None
    _note_the_look()
    return Answer(
        notes.sign(Statement(nonce, dict(sorted(logs.items()))).text, name, keys[-1]),
        dict(sorted(proofs.items())),
        [
            notes.sign(statements.handover(new.public_key().public_bytes_raw()), name, old)
            for old, new in pairwise(keys)
        ],
    )


def _log_of(tenant: Tenant, seen: Log | None) -> tuple[Log, list[bytes]]:
    signed = notes.Checkpoint.parse(checkpoint.sign_checkpoint(actor=actors.system(tenant)))
    subtrees = ledger.subtrees(tenant.id)
    if merkle.root(signed.size, subtrees) != signed.root:  # an idle log's checkpoint is a stored one
        raise Damaged("The log is not the one that was signed.")
    proof = (
        merkle.consistency_proof(seen.size, signed.size, subtrees)
        if seen and seen.size <= signed.size
        else []
    )
    return Log(statements.alias(signed.origin), signed.size, signed.root), proof


def _note_the_look() -> None:
    now = clock.now()
    if not Installation.objects.filter(witnessed_at__range=(now - _NOTED_EVERY, now)).exists():
        with transactions.writing():
            Installation.objects.update(witnessed_at=now)
