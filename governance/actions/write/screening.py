"""The checks that need only the write itself, and so run before the lock is taken."""

from governance import limits
from governance.actions.holding import Reason
from governance.actions.write.citing import Library
from governance.actions.write.request import Write
from governance.models import Content, Memory
from governance.rules import grounding, tripwires
from governance.rules.policy import Settings

_MATCH_KEPT = 300
_CONTEXT = 2 * limits.EVIDENCE

NOT_IN_DOCUMENT = Reason(
    "evidence_not_in_document",
    "The evidence does not stand in the cited document.",
    hint="Copy the quote from the document exactly, with its spacing and punctuation.",
)
_CONTEXT_TOO_LONG = Reason(
    "not_asserted",
    f"The sentences around the evidence are longer than the limit of {_CONTEXT} bytes.",
    hint="Store the document with line breaks between its statements.",
)


def missing_evidence(write: Write, settings: Settings) -> list[Reason]:
    if settings.require_evidence == "document" and not write.document:
        hint = "Store the source as a document, then cite it with `document` and `evidence`."
        return [Reason("evidence_required", "Writes must cite a stored document.", hint=hint)]
    if settings.require_evidence == "quote" and not write.evidence:
        hint = "Send the words that support the claim as `evidence`."
        return [Reason("evidence_required", "Writes must quote their evidence.", hint=hint)]
    return []


def ground(memory: Memory, write: Write, library: Library) -> list[Reason]:
    """Put the gate's verdict and the receipt on the memory, and return its faults."""
    if not write.evidence:
        return []
    subjects = write.subjects or []
    speaker = write.speaker or (subjects[0] if len(subjects) == 1 else None)
    if write.document:
        opened = library.open(write.document, write.scope)
        if not (citations := opened.citations(write.evidence)):
            return [NOT_IN_DOCUMENT]
        judged = [
            (citation, grounding.judge(write.text, citation.context, speaker))
            for citation in citations
            if len(citation.context.encode()) <= _CONTEXT
        ]
        if not judged:
            return [_CONTEXT_TOO_LONG]
        citation, verdict = min(judged, key=lambda each: len(each[1].faults))
        memory.document, memory.receipt = opened.document, opened.receipt(citation)
        memory.content.evidence = citation.quote
    else:
        verdict = grounding.judge(write.text, write.evidence, speaker)
    memory.grounding = verdict.grounding or memory.grounding
    return [Reason(fault.code, fault.message, fault.words, fault.hint) for fault in verdict.faults]


def text_tripwires(content: Content, settings: Settings) -> list[Reason]:
    """The first hit of each kind in each field."""
    hits: dict[tuple[str, str], Reason] = {}
    for field, piece in content.texts():
        injection = tripwires.find_injection(piece, settings.injection_phrases)
        for code, match in (("injection", injection), ("secret", tripwires.find_secret(piece))):
            if match and (code, field) not in hits:
                matched = piece[match.start : match.end][:_MATCH_KEPT]
                hits[code, field] = Reason(code, f"In the {field}: {match.label}.", [matched], field=field)
    return list(hits.values())
