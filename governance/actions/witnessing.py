"""Answering a witness. It has no token, so it learns aliases, sizes and hashes, and no name."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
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
_LISTED, _FORGOTTEN_AFTER = 4, timedelta(days=30)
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
    before = Statement("", clock.now().isoformat(timespec="microseconds"), {})
    # Proofs start only at sizes that were signed here. Others would hand out the hash of any one event.
    with suppress(notes.BadNote):
        before = Statement.parse(notes.open_note(last or "", *public))
    logs: dict[str, Log | None] = {}
    proofs = {}
    for tenant in actors.all_tenants():
        alias = statements.alias(tenant.uid)
        try:
            logs[alias], proofs[alias] = _log_of(tenant, before.logs.get(alias))
        except Damaged:
            logs[alias] = None
    _note_the_look(before.since)
    return Answer(
        notes.sign(Statement(nonce, before.since, dict(sorted(logs.items()))).text, name, keys[-1]),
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


def _note_the_look(since: str) -> None:
    """Only the holder of a witness's last statement can look as that witness, and a newcomer pushes out
    only the youngest. So a stranger can neither hide that a witness has stopped, nor cause many writes.
    """
    now, looks = clock.now(), _remembered()
    replaced = max(looks) if since not in looks and len(looks) >= _LISTED else since
    if replaced in looks and now - _NOTED_EVERY <= datetime.fromisoformat(looks[replaced]) <= now:
        return
    with transactions.writing():
        Installation.objects.select_for_update().get()
        others = sorted(look for look in _remembered().items() if look[0] != since)
        Installation.objects.update(witnesses=dict(others[: _LISTED - 1]) | {since: now.isoformat()})


def _remembered() -> dict[str, str]:
    too_old, looks = clock.now() - _FORGOTTEN_AFTER, Installation.objects.get().witnesses
    return {since: at for since, at in looks.items() if datetime.fromisoformat(at) > too_old}
