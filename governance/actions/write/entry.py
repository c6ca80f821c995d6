"""The way into the pipeline: prepare without the lock, then judge and commit under it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from governance import limits, semantic
from governance.actions import sources
from governance.actions.change import Change, changing
from governance.actions.write import landing, pipeline, suspecting
from governance.actions.write.citing import Library
from governance.actions.write.docket import Docket
from governance.actions.write.line import Line
from governance.actions.write.preparing import prepare
from governance.actions.write.proposal import Given, Proposal, propose
from governance.actions.write.request import Seed
from governance.actions.write.result import Result
from governance.errors import Forbidden, Invalid, NotFound, Throttled, TooLarge
from governance.models import Document, Refusal
from governance.queries.actors import ADMINS, WRITERS, Actor
from governance.storage import sql

_NOT_JUDGED = (Invalid, Forbidden, NotFound, Throttled)  # these concern one write, and spoil no other

# This process's writes, by tenant. Those that wait together share one commit and its sync.
_lines: defaultdict[int, Line[Proposal, list[Result | None]]] = defaultdict(partial(Line, limits.BATCH))


def write(writes: Sequence[Given], *, actor: Actor, rehearse: bool = False) -> list[Result]:
    """One result per write, in order, as if sent one by one. It returns after the commit.

    With `rehearse` the writes meet each other, as they would not in a dry run, and are then dropped.
    """
    actor.require(ADMINS if any(isinstance(each, Seed) for each in writes) else WRITERS, "write")
    if len(writes) > limits.BATCH:
        raise TooLarge(f"writes: more than the limit of {limits.BATCH} writes a batch")
    if actor.source is None and not all(isinstance(each, Seed) for each in writes):
        actor = replace(actor, source=sources.ensure(actor.name, actor=actor))
    library = Library(actor)
    parsed = [_propose(each, actor, library) for each in writes]
    proposals = [each for each in parsed if isinstance(each, Proposal)]
    models = semantic.models()
    if models or rehearse or len(proposals) > 1:  # a lone write is quicker prepared with others, in the line
        prepare(proposals)
    if models:
        suspecting.consult(models, proposals, library)
    judged = _rehearse(proposals, actor) if rehearse else _commit(proposals, actor)
    if None in judged:  # an erasure redacted a cited document meanwhile, and nothing was judged
        return write(writes, actor=actor, rehearse=rehearse)
    for proposal in proposals:
        proposal.release_key()
    results = (each for each in judged if each)
    return [each if isinstance(each, Result) else next(results) for each in parsed]


def _propose(given: Given, actor: Actor, library: Library) -> Proposal | Result:
    try:
        return propose(given, actor, library)
    except _NOT_JUDGED as problem:
        return Result.of(problem)


def _commit(proposals: list[Proposal], actor: Actor) -> list[Result | None]:
    return _lines[actor.tenant.id].wait(proposals, partial(_commit_together, actor)) if proposals else []


def _commit_together(actor: Actor, batches: list[list[Proposal]]) -> list[list[Result | None]]:
    prepare([each for batch in batches for each in batch if not each.is_prepared])
    with changing(actor=actor) as change:
        return _judge(change, batches)


def _rehearse(proposals: list[Proposal], actor: Actor) -> list[Result | None]:
    with changing(actor=actor) as change:
        [results] = _judge(change, [proposals])
        change.abandon()
    return results


def _judge(change: Change, batches: list[list[Proposal]]) -> list[list[Result | None]]:
    docket = Docket(change, [proposal for batch in batches for proposal in batch])
    results: list[list[Result | None]] = [
        [None] if _cites_outdated_text(batch) else [_judge_one(proposal, docket) for proposal in batch]
        for batch in batches
    ]
    landing.record_refused_rows(docket)
    if docket.new_refusals:
        refusals = [
            Refusal(digest=claim, tenant_id=change.tenant.id, at=change.now) for claim in docket.new_refusals
        ]
        Refusal.objects.bulk_create(
            refusals, update_conflicts=True, update_fields=["at"], unique_fields=["digest"]
        )
    return results


def _judge_one(proposal: Proposal, docket: Docket) -> Result:
    try:
        result = pipeline.judge(proposal, docket)
    except _NOT_JUDGED as problem:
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
