"""What hangs on the records that a target names: documents, other people's evidence, reasons, subjects."""

from collections import defaultdict
from dataclasses import replace

from governance.models import (
    Document,
    ErasureKind,
    Event,
    EventType,
    Finding,
    Memory,
    Note,
    Sentence,
    StatusGroup,
    Subject,
    Tenant,
)
from governance.queries import documents, receipts, unseal
from governance.queries.closure import files, mentions, redaction
from governance.queries.closure.result import Closure
from governance.queries.paging import where
from governance.rules import names, text
from governance.rules.why import Why
from governance.storage import index
from governance.storage.terms import Terms


def follow(closure: Closure, tenant: Tenant) -> None:
    _documents(closure)
    for memory in list(closure.bystanders.values()):
        if memory.document_id not in closure.documents:
            matcher, evidence = closure.matcher_for(memory), memory.content.evidence
            if matcher and not memory.document_id:
                evidence = redaction.of_quote(memory.content, matcher)
            _bystander(closure, memory, evidence)
    _reasons(closure)
    _orphans(closure, tenant)


def _documents(closure: Closure) -> None:
    """A scope's erasure leaves the shared documents that its memories cite. Any other follows them."""
    citing = defaultdict(list)
    if closure.target.kind != ErasureKind.SCOPE:
        for memory in [*closure.erased_of(Memory), *closure.bystanders.values()]:
            if memory.document_id:
                citing[memory.document_id].append(memory)
    ids = {
        *closure.documents,
        *closure.in_own_scope,
        *citing,
        *(each.id for each in closure.erased_of(Document)),
    }
    closure.documents = {}
    for document in unseal.rows(where(Document.objects.all(), "id", ids)):
        sentences = documents.sentences(document)
        gone = _sentences_to_go(closure, document, sentences, citing[document.id])
        if closure.person and document.id not in closure.erased:
            gone |= files.follow(closure, document, sentences, gone)
        closure.erase(*(sentences[position] for position in gone))
        matcher = closure.matcher_for(document)
        left = redaction.without_names(document.content, matcher) if matcher else document.content
        closure.reseal(document, replace(left, sha256=None) if gone else left)
        if gone or document.id in closure.erased or document.id in closure.resealed:
            closure.documents[document.id] = document
            for memory in unseal.rows(Memory.objects.filter(document=document).order_by("id")):
                cited = sentences[_span(memory).start : _span(memory).stop]
                evidence = memory.content.evidence
                if memory.receipt and gone.intersection(_span(memory)):
                    start, end = memory.receipt["byte_start"], memory.receipt["byte_end"]
                    evidence = receipts.quoted(cited, start, end, [n for n in _span(memory) if n in gone])
                _bystander(closure, memory, evidence)


def _span(memory: Memory) -> range:
    assert memory.receipt is not None
    return range(memory.receipt["first"], memory.receipt["last"] + 1)


def _sentences_to_go(
    closure: Closure, document: Document, sentences: list[Sentence], citing: list[Memory]
) -> set[int]:
    standing = {each.position for each in sentences if not each.is_erased}
    if document.id in closure.erased:
        return standing
    matcher = closure.matcher_for(document)
    about = redaction.of_document(document, sentences, matcher) if matcher else set()
    gone = set(about)
    for memory in citing:
        own = closure.matcher_for(memory)
        if memory.id not in closure.erased and own:
            quoted = [None if sentences[n].is_erased else sentences[n].content.text for n in _span(memory)]
            theirs = {_span(memory)[n] for n in redaction.in_quote(quoted, own, memory.content.speaker)}
            # A few words may plainly name them, though their sentence leaves it in doubt.
            gone |= theirs or set(_span(memory) if own.names(memory.content.evidence or "") else ())
        elif about.isdisjoint(_span(memory)):  # its evidence, though no name stands in it
            gone.update(_span(memory))
    return gone & standing


def _bystander(closure: Closure, memory: Memory, evidence: str | None) -> None:
    """A memory survives the loss of its evidence, unless it only says again what has to go."""
    if memory.id in closure.erased:
        return
    content, matcher = memory.content, closure.matcher_for(memory)
    lost_evidence, included = evidence != content.evidence, closure.is_ticked(memory)
    if closure.person:
        theirs = lost_evidence and redaction.is_theirs(content, evidence, closure.person)
        in_doubt = all(len(name.split()) == 1 for name in content.subjects)  # no full name of another's
        if lost_evidence and in_doubt and not theirs and _is_from_their_file(closure, memory, evidence):
            theirs, closure.why[memory.uid] = True, Why.THEIR_FILE
    else:
        theirs = lost_evidence and text.canonical(content.text) in text.normalise(content.evidence or "")
        in_doubt = True
    if lost_evidence and (included if theirs else in_doubt):
        closure.offer(memory, Why.CITES_REDACTED_TEXT, content.text)
        theirs = included
    if theirs or memory.is_lost:  # what cannot be read cannot be redacted
        closure.erase(memory)
        return
    left = replace(content, evidence=evidence)
    if matcher and (memory.scope == closure.scope or lost_evidence or included):
        left = redaction.without_names(left, matcher)
        if memory.document_id:  # its evidence must stay what stands in the document
            left = replace(left, evidence=evidence)
    closure.reseal(memory, left)
    closure.bystanders[memory.id] = memory


def _is_from_their_file(closure: Closure, memory: Memory, evidence_left: str | None) -> bool:
    document = closure.documents.get(memory.document_id or 0)
    is_file = document is not None and closure.why.get(document.uid) is Why.THEIR_FILE
    return is_file and redaction.is_blank(evidence_left)


def _reasons(closure: Closure) -> None:
    gone = [memory.id for memory in closure.erased_of(Memory)]
    findings = Finding.objects.exclude(sealed=None)
    closure.erase(*unseal.rows([*where(findings, "memory", gone), *where(findings, "other", gone)]))
    # A finding against a survivor may quote the evidence that it has lost.
    quoting = unseal.rows(where(findings, "memory", closure.bystanders.keys() & closure.resealed.keys()))
    closure.erase(*(each for each in quoting if each.content.words))
    events = where(Event.objects.exclude(note=None).only("note"), "memory", gone)
    # A comment weighs a held write against its rivals, and may quote any of them.
    contesting = where(Finding.objects.exclude(review=None).values_list("memory", flat=True), "other", gone)
    comments = Event.objects.filter(type=EventType.REVIEW_COMMENTED).only("note")
    said = [*events, *where(comments, "memory", set(contesting))]
    notes = mentions.opened(Note, {event.note_id for event in said if event.note_id})
    closure.erase(*(note for note in notes if not note.general))


def _orphans(closure: Closure, tenant: Tenant) -> None:
    """Subjects whose every memory goes."""
    losses: defaultdict[tuple[str, int, int], set[int]] = defaultdict(set)
    for memory in closure.erased_of(Memory):
        for name in memory.content.subjects:
            losses[names.key(name), memory.scope, index.audience_number(memory.audience)].add(memory.id)
    of_memories, of_subjects = Terms(tenant.id).subject, Terms(tenant.id, Subject).subject
    # One record more than it loses is enough to tell that a subject keeps one.
    probes = {
        place: {(of_memories(place[0]), shelf, *place[1:]): len(lost) + 1 for shelf in StatusGroup.values}
        for place, lost in losses.items()
    }
    posted = index.newest({probe: limit for each in probes.values() for probe, limit in each.items()})
    orphans: dict[index.Probe, int] = {
        (of_subjects(name), int(StatusGroup.ACTIVE), scope, audience): index.ALL
        for (name, scope, audience), own in probes.items()
        if all(record in closure.erased for probe in own for record in posted[probe])
    }
    closure.erase(
        *mentions.opened(Subject, {each for found in index.newest(orphans).values() for each in found})
    )
