"""Looking for what an erasure should have removed. A check that fails stops the certificate."""

from collections.abc import Iterator
from typing import TypedDict

from governance import judges
from governance.errors import Damaged
from governance.models import Document, Erasure, ErasureKind, Memory, Note, NoteContent, SealedRow
from governance.queries import documents, ledger, markers, memories, recall, receipts, unseal
from governance.queries.actors import Actor
from governance.queries.closure import mentions
from governance.queries.paging import where
from governance.rules import names
from governance.storage import index, keyring
from governance.storage.plans import Plan

_READ = 500


class Check(TypedDict):
    name: str
    examined: int
    passed: bool
    at_fault: list[str]  # record ids


MEANINGS = {
    "ciphertext_removed": "No record of the erasure still holds its old ciphertext.",
    "keys_destroyed": "The keyring has overwritten the key of each of those records.",
    "index_cleared": "The index holds no entry for an erased record.",
    "receipts_verify": "Every surviving memory that cites a redacted document still verifies.",
    "records_searched": "The index finds no record left in the scope, or with any spelling of the name.",
    "documents_read": "The redacted documents, read whole, no longer hold the name.",
    "reads_empty": "Listing by subject, search and recall return nothing that names them.",
    "writes_refused": "A new write with the name, or in the scope, is turned away.",
    "records_open": "Every record that the probe had to read opens.",
    "signature_valid": "The signature, the checkpoint and the inclusion proof verify.",
    "in_ledger": "The ledger still holds the entry that the certificate cites.",
    "request_destroyed": "The key to the request's own copy of the name is destroyed.",
}


def check(name: str, examined: int, at_fault: list[str]) -> Check:
    return {"name": name, "examined": examined, "passed": not at_fault, "at_fault": at_fault[:20]}


def run(erasure: Erasure, *, actor: Actor) -> list[Check]:
    """Call it under the tenant's lock. Without the erasure's copy of the name, only ids can be checked."""
    plan = Plan.of(erasure)
    checks: list[Check] = []
    try:
        checks += of_plan(plan, erasure.tenant_id)
        unseal.rows([erasure])
        if erasure.content.subject:
            checks += _by_name(erasure, plan, actor)
        elif plan.kind == ErasureKind.SCOPE:
            checks += _by_scope(erasure, plan, actor)
    except Damaged as error:
        checks.append(check("records_open", 1, [error.message]))
    return checks


def of_plan(plan: Plan, tenant_id: int) -> Iterator[Check]:
    """The checks that need no name, and so can be made again at any time."""
    rows = plan.rows(tenant_id)
    kept = [
        row.uid
        for step, row in rows
        if row.sealed is not None and (step.sealed is None or row.key_id == step.key)
    ]
    yield check("ciphertext_removed", len(rows), kept)
    alive = keyring.fetch(plan.keys)
    yield check("keys_destroyed", len(plan.keys), [str(key) for key in plan.keys if alive.get(key)])
    erased = {row.id: row.uid for step, row in rows if step.sealed is None}
    yield check("index_cleared", len(erased), [erased[record] for record in index.terms_of(erased)])
    reports = [
        receipts.check(Memory.objects.filter(document=each.id)) for each in _documents(plan, tenant_id)
    ]
    failed = [uid for report in reports for uid in report.failed]
    yield check("receipts_verify", sum(report.checked for report in reports), failed)


def _documents(plan: Plan, tenant_id: int) -> Iterator[Document]:
    return where(Document.objects.filter(tenant=tenant_id), "id", plan.documents)


def _should_be_gone(row: SealedRow, plan: Plan) -> bool:
    """Requests are left out: each drops its own copy of a name when it is carried out."""
    return (
        row.scope == plan.scope
        and row.id <= plan.last_row
        and row.id not in plan.spared
        and not isinstance(row, Erasure)
    )


def _by_name(erasure: Erasure, plan: Plan, actor: Actor) -> Iterator[Check]:
    content = erasure.content
    known = [str(content.subject), *content.aliases]
    matcher = names.Matcher(known)

    def left(rows: list[SealedRow]) -> list[str]:
        return [row.uid for row in rows if _should_be_gone(row, plan) and mentions.names_in(row, matcher)]

    found = [row.uid for row in mentions.naming(actor.tenant.id, known) if _should_be_gone(row, plan)]
    yield check("records_searched", len(matcher.forms), found)
    read = [
        row
        for document in unseal.rows(_documents(plan, actor.tenant.id))
        for row in (document, *documents.sentences(document))
    ]
    yield check("documents_read", len(read), left(read))
    filters = [
        memories.MemoryFilter(status=memories.ANY_STATUS, scope=content.scope, **{field: name})  # type: ignore[arg-type]
        for name in known
        for field in ("subject", "q")
    ]
    listed: list[SealedRow] = [
        memory for each in filters for memory in memories.listed(each, actor=actor, limit=_READ).items
    ]
    questions = [recall.Question(query=name, scope=content.scope, limit=_READ) for name in known]
    with judges.paused():  # words find every name, and an erasure must not wait on a model
        listed += [hit.memory for each in questions for hit in recall.recall(actor, each).results]
    yield check("reads_empty", len(filters) + len(questions), left(listed))
    respelt = [f"Call {number.digits}." for number in matcher.numbers]
    yield _writes_refused([*known, *respelt], erasure, plan, actor)


def _by_scope(erasure: Erasure, plan: Plan, actor: Actor) -> Iterator[Check]:
    unindexed = Memory.objects.filter(tenant=actor.tenant, scope=plan.scope).exclude(sealed=None)
    rows = [*mentions.in_scope(actor.tenant.id, plan.scope), *unindexed]
    yield check("records_searched", 1, sorted({row.uid for row in rows if _should_be_gone(row, plan)}))
    yield _writes_refused(["any text"], erasure, plan, actor)


def _writes_refused(texts: list[str], erasure: Erasure, plan: Plan, actor: Actor) -> Check:
    trials = [Note(scope=plan.scope) for _ in texts]
    for trial, text in zip(trials, texts, strict=True):
        trial.content = NoteContent(text)
    refused = markers.erased_in(trials, actor.tenant, ledger.head(actor=actor).marker_lengths)
    return check("writes_refused", len(trials), [erasure.uid] if len(refused) < len(trials) else [])
