"""The set with fireweed's tool and argument names: claims with evidence, receipts and erasure."""

from pydantic import Field

from .. import Client
from ..values import Memory
from . import documents, memory_tools, replies
from .tool import Acknowledgement, Reply, Speaker, Tool

_TRACED = 3


class Remember(Tool):
    """Propose one claim for long-term memory, with the evidence for it. Code checks that the claim says no
    more than the evidence does: keep its names, numbers, negations and hedges. Cite a source as well, and
    the memory gets a receipt that anyone can verify."""

    name = "remember"
    advice = replies.OUTCOMES
    destructive = True

    claim: str = Field(description="One fact, as a sentence that names whom it is about.")
    evidence: str = Field(description="The words that support it, copied exactly, in whole sentences.")
    source_id: str | None = Field(None, description="The name given to add_source, or one for source_text.")
    source_text: str | None = Field(None, description="The source's whole text, if it is not stored yet.")
    speaker: Speaker = None
    acknowledge_erasure: Acknowledgement = False

    def run(self, client: Client) -> Reply:
        document = None
        if self.source_text:
            document = documents.stored(client, self.source_id, self.source_text)
        elif self.source_id and not (document := client.document_titled(self.source_id)):
            message = "source_id: no source has this name. Call add_source first, or pass source_text."
            return Reply.failure("unknown_source", message)
        result = client.write(
            self.claim,
            evidence=self.evidence,
            speaker=self.speaker,
            document=document.id if document else None,
            acknowledge_erasure=self.acknowledge_erasure,
        )
        return replies.written(result)


class AddSource(Tool):
    """Store a document or transcript that claims can cite by `source_id`. A new text under the same name
    serves later claims; earlier receipts keep the text that they cited."""

    name = "add_source"

    source_id: str = Field(min_length=1, description="Your name for it.")
    text: str = Field(description="The whole text, unchanged.")
    origin: str | None = Field(None, description="Where it came from, such as a URL or a ticket.")

    def run(self, client: Client) -> Reply:
        document = documents.stored(client, self.source_id, self.text, self.origin)
        advice = f"Cite it with source_id {replies.quoted(self.source_id)}."
        return Reply(
            f"Stored as document {document.id}. {advice}",
            {"source_id": self.source_id, "document": documents.summary(document)},
            advice=advice,
        )


class Recall(memory_tools.Recall):
    name = "recall"


class TraceEvidence(Tool):
    """Show the evidence and receipt behind a stored claim. If no memory has exactly these words, it shows
    the nearest ones, whose evidence supports their own text and not necessarily yours."""

    name = "trace_evidence"
    read_only = True

    claim: str = Field(min_length=1)

    def run(self, client: Client) -> Reply:
        near = list(client.memories(q=self.claim, limit=50))
        exact = [each for each in near if _plain(each.text or "") == _plain(self.claim)]
        found = exact or near[:_TRACED]
        heading = "This claim is stored:" if exact else "No memory has these words."
        heading += " The nearest are:" if found and not exact else ""
        return Reply(replies.bullets(heading, map(_trace, found)), {"exact": bool(exact), "memories": found})


def _plain(text: str) -> list[str]:
    return text.casefold().strip().rstrip(".").split()


def _trace(memory: Memory) -> str:
    if not memory.evidence:
        return f"{replies.line(memory)} has no evidence."
    where = "the writer's own word"
    if receipt := memory.receipt:
        where = f"bytes {receipt.byte_start} to {receipt.byte_end} of document {receipt.document}"
    return f"{replies.line(memory)} rests on {replies.quoted(memory.evidence)} ({where})."


class VerifyReceipts(Tool):
    """Check every receipt against its stored source and the ledger. Tell the user of any that fails."""

    name = "verify_receipts"
    read_only = True

    def run(self, client: Client) -> Reply:
        check = client.verify_receipts()
        heading = f"Receipts checked: {check.checked}. Failed: {len(check.failed)}."
        return Reply(replies.bullets(heading, check.failed), check)


class Forget(Tool):
    """Ask for all that is held on a person to be erased, when they or the user ask for it. This files a
    request. Nothing is erased until an admin has seen what would go, and confirms it."""

    name = "forget"
    destructive = True

    subject: str = Field(description="The person's whole name.")
    reason: str = Field("", description="Why, for the admin and the audit trail.")

    def run(self, client: Client) -> Reply:
        erasure = client.erase(self.subject, reason=self.reason, request_only=True)
        text = "Requested. Nothing is erased until an admin approves, so do not say that it is."
        data = erasure.model_dump(include={"id", "status", "certificate", "subject_salt"})
        return Reply(text, {**data, "erased": False}, advice=text)


class ReviewQuarantine(memory_tools.PendingConflicts):
    name = "review_quarantine"


class MemoryStats(Tool):
    """Count the memories (by status), open reviews and documents that this token can see."""

    name = "memory_stats"
    read_only = True

    def run(self, client: Client) -> Reply:
        stats = client.stats()
        return Reply(stats.model_dump_json(), stats)


class ExportMemory(Tool):
    """Return the active memories that this token can see, best first, with their evidence and receipts."""

    name = "export_memory"
    read_only = True

    limit: int = Field(200, ge=1, le=5000, description="The most memories to return.")

    def run(self, client: Client) -> Reply:
        found = list(client.memories(limit=self.limit + 1))
        memories, more = found[: self.limit], len(found) > self.limit
        advice = "There are more: raise `limit`, or have an admin run `memdocket export`." if more else ""
        heading = f"Memories: {len(memories)}. {advice}".strip()
        data = {"version": 1, "memories": memories, "more": more}
        return Reply(replies.bullets(heading, map(_trace, memories)), data, advice=advice)


TOOLS: list[type[Tool]] = [
    Remember,
    AddSource,
    Recall,
    TraceEvidence,
    VerifyReceipts,
    Forget,
    ReviewQuarantine,
    MemoryStats,
    ExportMemory,
]
