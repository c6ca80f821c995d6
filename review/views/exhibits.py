"""A review's texts made ready to compare, and a memory's evidence in its place."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.safestring import SafeString

from governance import clock, limits
from governance.errors import Damaged
from governance.models import Event, Finding, Memory, Sentence, TrustLedger
from governance.models.review import CONTRADICTIONS, MODEL_CONTRADICTION
from governance.queries import background, documents, memories, receipts
from governance.queries.actors import Actor
from governance.queries.reviews import Case
from governance.rules import contradiction
from review import marking

_CONFLICTS = ("key_conflict", *CONTRADICTIONS)
_TEXT_TRIPWIRES = ("injection", "secret", "personal_data")


@dataclass(frozen=True)
class Side:
    memory: Memory
    html: SafeString
    ledger: TrustLedger

    @property
    def trust(self) -> float:
        return self.ledger.standing.trust(clock.now())

    @property
    def metadata(self) -> str:
        given = self.memory.content.metadata
        return json.dumps(given, ensure_ascii=False) if given else ""


@dataclass(frozen=True)
class Passage:
    sentence: Sentence
    html: SafeString


@dataclass(frozen=True)
class Evidence:
    memory: Memory
    unsupported: SafeString | None  # the claim, if the evidence leaves some of its words unsupported
    passages: list[Passage]
    receipt_fault: str | None

    @property
    def quote(self) -> SafeString:
        """With the sentence that a model's word rests on marked."""
        span = self.memory.support and self.memory.support["span"]
        return marking.marked(self.memory.content.evidence or "", quote=[tuple(span)] if span else [])


def sides(case: Case) -> tuple[Side, list[Side]]:
    """The held write and its rivals, with the words that differ, clash or tripped a wire marked."""
    held, rivals = case.memory, case.rivals[: limits.RIVALS_SHOWN]
    text, ledgers = held.content.text, background.ledgers([held, *rivals])
    shown, additions, faults = [], [], _unsupported_words(case.findings)
    contradicts = any(finding.code == "contradiction" for finding in case.findings)
    for rival in rivals:
        removed, added = marking.differences(rival.content.text, text)
        clash = contradiction.clash(held.statement, rival.statement) if contradicts else None
        read = [e.content for e in case.findings if e.code == MODEL_CONTRADICTION and e.other_id == rival.id]
        old_words = [*(clash.other_words if clash else ()), *(word for e in read for word in e.other_words)]
        clashing = marking.occurrences(rival.content.text, old_words)
        html = marking.marked(rival.content.text, fold=True, removed=removed, fault=clashing)
        shown.append(Side(rival, html, ledgers[rival.source_id]))
        additions.append(added)
        faults += [*(clash.words if clash else ()), *(word for each in read for word in each.words)]
    hits = [
        word
        for finding in case.findings
        if finding.code in _TEXT_TRIPWIRES and finding.content.field == "text"
        for word in finding.content.words
    ]
    html = marking.marked(
        text,
        fold=bool(rivals),  # what has no mark then stands in the old text too
        added=additions[0] if additions else [],
        fault=marking.occurrences(text, faults),
        hit=marking.occurrences(text, hits),
    )
    return Side(held, html, ledgers[held.source_id]), shown


def evidence(memory: Memory, findings: Sequence[Finding] = ()) -> Evidence:
    text = memory.content.text
    spans = marking.occurrences(text, _unsupported_words(findings))
    unsupported = marking.marked(text, fault=spans) if spans else None
    if memory.document is None or memory.is_erased:
        return Evidence(memory, unsupported, [], None)
    try:
        cited = passages(documents.cited_by(memory, context=1), memory)
    except Damaged as damage:
        return Evidence(memory, unsupported, [], damage.message)
    return Evidence(memory, unsupported, cited, receipts.fault_of(memory))


def passages(sentences: Sequence[Sentence], quoting: Memory | None) -> list[Passage]:
    """The sentences, with the byte range that a memory quotes marked."""
    receipt = quoting.receipt if quoting else None
    found = []
    for sentence in sentences:
        text, spans = sentence.content.text, []
        if receipt:
            start, end = (
                len(text.encode()[: max(receipt[edge] - sentence.byte_start, 0)].decode(errors="ignore"))
                for edge in ("byte_start", "byte_end")
            )
            spans = [(start, end)]
        found.append(Passage(sentence, marking.marked(text, quote=spans)))
    return found


def memories_in(events: Sequence[Event], actor: Actor) -> dict[int | None, Memory]:
    """The memories that these events are about, by `Event.memory_id`."""
    uids = [event.entry["memory"] for event in events if event.memory_id]
    return {memory.id: memory for memory in memories.among(uids, actor=actor)}


def _unsupported_words(findings: Sequence[Finding]) -> list[str]:
    doubts = [each for each in findings if each.code not in (*_CONFLICTS, *_TEXT_TRIPWIRES)]
    return [word for each in doubts for word in each.content.words]
