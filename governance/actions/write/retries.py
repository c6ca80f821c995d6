"""Writes that are sent again under the same key get their first verdicts, and change nothing.

A verdict is noted in the transaction of its write, so a crash loses neither without the other, and a write
still costs one commit. The note has ids and codes, and no text: it shows nothing that was erased since.
"""

import json
from collections.abc import Sequence

from django.utils import timezone

from governance.actions.write.proposal import Proposal
from governance.actions.write.result import Outcome, Result
from governance.models import Memory, Review, SentForm
from governance.proofs import sealing
from governance.queries import paging, unseal
from governance.rules.reasons import Reason, codes_of
from governance.storage import sent_forms, sql

_PLACE = "verdict"
_SAID_BEFORE = "This request was judged before. Of its reasons, only the codes were kept."


def key_of(request: bytes, position: int) -> bytes:
    """For one write of a request."""
    return sealing.sha256(b"write %d " % position + request)


def _digest(key: bytes) -> str:
    return sealing.sha256(key).hex()


def verdicts(proposals: Sequence[Proposal]) -> dict[bytes | None, Result]:
    """Of those that were judged before, by `retry_key`. Their memories are shown as they are now."""
    keys = {_digest(each.retry_key): each.retry_key for each in proposals if each.retry_key}
    rows = SentForm.objects.values_list("digest", "sealed_answer")
    return {
        keys[digest]: _result(*json.loads(sealing.Sealer(keys[digest]).open(bytes(sealed or b""), _PLACE)))
        for digest, sealed in paging.where(rows, "digest", keys)
    }


def _result(
    outcome: str, codes: list[str], memory: int | None, review: int | None, current: list[int]
) -> Result:
    rows = {row.id: row for row in unseal.memories(sql.by_id(Memory, {*filter(None, [memory, *current])}))}
    return Result(
        Outcome(outcome),
        [Reason(code, _SAID_BEFORE) for code in codes],
        rows.get(memory) if memory else None,
        Review.objects.filter(id=review).first() if review else None,
        [rows[each] for each in current if each in rows],
    )


def note(judged: Sequence[tuple[Proposal, Result]]) -> None:
    """Under the tenant's lock. One that changed nothing is noted too, or it could on its second way."""
    now = timezone.now()
    rows = [
        SentForm(
            digest=_digest(proposal.retry_key),
            attempt=sent_forms.OF_A_WRITE,
            at=now,
            sealed_answer=sealing.Sealer(proposal.retry_key).seal(_packed(result), _PLACE),
        )
        for proposal, result in judged
        if proposal.retry_key and not (result.problem or result.dry_run)
    ]
    if rows:
        SentForm.objects.bulk_create(rows)


def _packed(result: Result) -> bytes:
    ids = result.memory and result.memory.id, result.review and result.review.id
    current = [each.id for each in result.current]
    return json.dumps([result.outcome, codes_of(result.reasons), *ids, current]).encode()
