"""The way into the pipeline: prepare without the lock, then judge and commit under it."""

import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from governance import limits, semantic
from governance.actions import sources
from governance.actions.change import Change, changing
from governance.actions.write import landing, pipeline, suspecting
from governance.actions.write.citing import Library
from governance.actions.write.docket import Docket
from governance.actions.write.proposal import Given, Proposal, propose
from governance.actions.write.request import Seed
from governance.actions.write.result import Result
from governance.errors import Forbidden, Invalid, NotFound, Throttled, TooLarge
from governance.models import Document, Refusal
from governance.queries.actors import ADMINS, WRITERS, Actor
from governance.storage import keyring, sql

_NOT_JUDGED = (Invalid, Forbidden, NotFound, Throttled)


@dataclass
class _Job:
    proposals: list[Proposal]
    results: Future[list[Result | None]] = field(default_factory=Future)


@dataclass
class _Line:
    """This process's writes for one tenant. Whoever has the turn commits all that wait, with one sync."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    waiting: deque[_Job] = field(default_factory=deque)


_lines: defaultdict[int, _Line] = defaultdict(_Line)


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
    prepared = [_prepare(each, actor, library) for each in writes]
    proposals = [each for each in prepared if isinstance(each, Proposal)]
    if models := semantic.models():
        suspecting.consult(models, proposals, library)
    stored = [each for each in proposals if not each.write.dry_run]
    keyring.stock(len(stored))
    for proposal in stored:
        proposal.seal()
    judged = _rehearse(proposals, actor) if rehearse else _commit(proposals, actor)
    if None in judged:  # an erasure redacted a cited document meanwhile, and nothing was judged
        return write(writes, actor=actor, rehearse=rehearse)
    for proposal in stored:
        proposal.release_key()
    results = (each for each in judged if each)
    return [each if isinstance(each, Result) else next(results) for each in prepared]


def _prepare(given: Given, actor: Actor, library: Library) -> Proposal | Result:
    try:
        return propose(given, actor, library)
    except _NOT_JUDGED as problem:
        return Result.of(problem)


def _commit(proposals: list[Proposal], actor: Actor) -> list[Result | None]:
    if not proposals:
        return []
    job, line = _Job(proposals), _lines[actor.tenant.id]
    line.waiting.append(job)
    with line.turn:
        while not job.results.done():
            _serve(line, actor)
    return job.results.result()


def _serve(line: _Line, actor: Actor) -> None:
    jobs = [line.waiting.popleft()]
    try:
        with changing(actor=actor) as change:
            # Taken only now, so that writes which came while waiting for the lock share the commit.
            while line.waiting and sum(len(job.proposals) for job in jobs) < limits.BATCH:
                jobs.append(line.waiting.popleft())
            results = _judge(change, [job.proposals for job in jobs])
    except BaseException as error:
        for job in jobs:
            job.results.set_exception(error)
    else:
        for job, own in zip(jobs, results, strict=True):
            job.results.set_result(own)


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
