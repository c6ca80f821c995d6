"""The way into the pipeline: prepare without the lock, then judge and commit under it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from governance import judges, limits
from governance.actions import sources
from governance.actions.change import Change
from governance.actions.judging.comparison import Comparison
from governance.actions.write import consulting, pipeline, retries, store
from governance.actions.write.citing import DocumentCache, by_document
from governance.actions.write.group_commit import GroupCommit
from governance.actions.write.prepare import prepare
from governance.actions.write.proposal import Given, Proposal, propose
from governance.actions.write.result import Outcome, Result
from governance.actions.write.schema import ImportedRow
from governance.actions.write.snapshot import Snapshot
from governance.errors import Forbidden, Invalid, NotFound, Throttled, TooLarge, Unavailable
from governance.models import Document, Refusal
from governance.queries.actors import ADMINS, WRITERS, Actor
from governance.rules.reasons import Reason
from governance.storage import sql

_ATTEMPTS = 3
_URGENT = 16  # writes: an agent's turn, which someone is waiting for
_OUT_OF_TIME = Reason(
    "not_judged",
    "The batch ran out of time before this write, and nothing of it was stored.",
    hint="Send it again, with the writes after it.",
)
_PROBLEMS_OF_ONE = (Invalid, Forbidden, NotFound, Throttled)  # these concern one write, and spoil no other

# This process's writes, by tenant. Those that wait together share one commit and its sync.
_group_commits: defaultdict[int, GroupCommit[Proposal, list[Result | None]]] = defaultdict(
    partial(GroupCommit, limits.BATCH)
)


def write(
    writes: Sequence[Given],
    *,
    actor: Actor,
    rehearse: bool = False,
    seconds: float | None = None,
    request: bytes | None = None,
) -> list[Result]:
    """One result per write, in order, as if sent one by one. It returns after the commit.

    With `rehearse` the writes meet each other, as they would not in a dry run, and are then dropped.
    After `seconds` the models start on no further write, and those that are left are `not_judged`.
    Calls with the same `request`, a secret, are copies of one: each write takes effect once.
    """
    actor.require(ADMINS if any(isinstance(each, ImportedRow) for each in writes) else WRITERS, "write")
    if len(writes) > limits.BATCH:
        raise TooLarge(f"writes: more than the limit of {limits.BATCH} writes a batch")
    if actor.source is None and not all(isinstance(each, ImportedRow) for each in writes):
        actor = replace(actor, source=sources.ensure(actor.name, actor=actor))
    for _ in range(_ATTEMPTS):
        if (results := _attempt(writes, actor, rehearse, seconds, request)) is not None:
            return results
    raise Unavailable("Erasures keep changing a cited document. Send the request again.")


def _attempt(
    writes: Sequence[Given], actor: Actor, rehearse: bool, seconds: float | None, request: bytes | None
) -> list[Result] | None:
    """None if an erasure redacted a cited document meanwhile, so that nothing was judged."""
    document_cache = DocumentCache(actor)
    by_place = {at: _propose(writes[at], actor, document_cache) for at in by_document(writes)}
    parsed = [by_place[at] for at in range(len(writes))]
    proposals = [each for each in parsed if isinstance(each, Proposal)]
    for at, each in enumerate(parsed):
        if request and isinstance(each, Proposal):
            each.retry_key = retries.key_of(request, at)
    comparison = Comparison(judges.models(urgent=len(writes) <= _URGENT), actor, seconds)
    alone = comparison.judge or rehearse  # writes that share a commit are not put to the models together
    if alone or len(proposals) > 1:  # a lone write is quicker prepared with others, in its group commit
        prepare(proposals)
    reached = proposals[: consulting.consult(comparison, proposals)] if comparison.judge else proposals
    if not reached:
        judged = []
    elif alone:
        [judged] = comparison.run(partial(_judge, [reached], comparison, rehearse))
    else:
        judged = _group_commits[actor.tenant.id].wait(reached, partial(_commit_together, actor))
    if None in judged:
        return None
    for proposal in proposals:
        proposal.release_key()
    left = proposals[len(reached) :]
    earlier = retries.verdicts(left)
    results = chain(filter(None, judged), (earlier.get(e.retry_key) or _out_of_time(e) for e in left))
    return [each if isinstance(each, Result) else next(results) for each in parsed]


def _out_of_time(proposal: Proposal) -> Result:
    return Result(Outcome.REFUSED, [_OUT_OF_TIME], dry_run=proposal.write.dry_run)


def _propose(given: Given, actor: Actor, document_cache: DocumentCache) -> Proposal | Result:
    try:
        return propose(given, actor, document_cache)
    except _PROBLEMS_OF_ONE as problem:
        return Result.of(problem)


def _commit_together(actor: Actor, batches: list[list[Proposal]]) -> list[list[Result | None]]:
    prepare([each for batch in batches for each in batch if not each.is_prepared])
    comparison = Comparison(None, actor)
    return comparison.run(partial(_judge, batches, comparison, False))


def _judge(
    batches: list[list[Proposal]], comparison: Comparison, rehearse: bool, change: Change
) -> list[list[Result | None]]:
    proposals = [proposal for batch in batches for proposal in batch]
    snapshot, earlier = Snapshot(change, proposals, comparison), retries.verdicts(proposals)
    results: list[list[Result | None]] = [
        [None] if _cites_outdated_text(batch) else _judge_request(batch, snapshot, earlier)
        for batch in batches
    ]
    store.record_refused_rows(snapshot)
    if snapshot.new_refusals:
        refusals = [
            Refusal(digest=claim, tenant_id=change.tenant.id, at=change.now)
            for claim in snapshot.new_refusals
        ]
        Refusal.objects.bulk_create(
            refusals, update_conflicts=True, update_fields=["at"], unique_fields=["digest"]
        )
    if rehearse:
        change.abandon()
    return results


def _judge_request(
    batch: list[Proposal], snapshot: Snapshot, earlier: dict[bytes | None, Result]
) -> list[Result | None]:
    events = snapshot.change.head.size
    results = [earlier.get(each.retry_key) or _judge_one(each, snapshot) for each in batch]
    if snapshot.change.head.size > events:
        pairs = zip(batch, results, strict=True)
        new = [(each, result) for each, result in pairs if each.retry_key and each.retry_key not in earlier]
        retries.note(new)
        earlier |= {each.retry_key: result for each, result in new}  # a copy may share this commit
    return [*results]


def _judge_one(proposal: Proposal, snapshot: Snapshot) -> Result:
    try:
        result = pipeline.judge(proposal, snapshot)
    except _PROBLEMS_OF_ONE as problem:
        result = Result.of(problem)
    result.dry_run = proposal.write.dry_run
    return result


def _cites_outdated_text(proposals: list[Proposal]) -> bool:
    cited = {
        (each.memory.document.id, each.memory.document.redactions)
        for each in proposals
        if each.memory.document
    }
    current = sql.by_id(Document, {document for document, _ in cited})
    return cited != {(document.id, document.redactions) for document in current}
