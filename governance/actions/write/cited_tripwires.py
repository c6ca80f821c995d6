"""Tripwires in the sentences that a write cites: whoever may read the memory may read those too."""

from governance.actions.write.citing import DocumentCache
from governance.actions.write.schema import Write
from governance.models import Memory
from governance.rules import tripwires
from governance.rules.policy import Settings
from governance.rules.reasons import Reason

_MARGIN = 4096  # bytes on each side: a secret's label, or a private key's header, stands on an earlier line


def in_cited_sentences(
    memory: Memory, write: Write, document_cache: DocumentCache, settings: Settings
) -> list[Reason]:
    """The first hit of each kind. The reason quotes nothing, so that it holds no copy of the document."""
    if not (write.document and memory.receipt):
        return []
    opened = document_cache.open(write.document, write.scope)
    before, cited, after = opened.passage(memory.receipt["first"], memory.receipt["last"], _MARGIN)
    start, end = len(before), len(before) + len(cited)
    labels: dict[str, str] = {}
    phrases, personal_data = settings.injection_phrases, settings.personal_data != "off"
    for code, match in tripwires.find_all(before + cited + after, phrases, personal_data=personal_data):
        if match.start < end and match.end > start:
            labels.setdefault(code, match.label)
    hint = "Cite sentences that are free of it, or send the quote as `evidence` without `document`."
    return [
        Reason(code, f"In the cited sentences: {label}.", hint=hint, field="document")
        for code, label in labels.items()
    ]
