"""Step 2: what the judges find in a write's evidence, and what policy makes of that."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from governance import limits
from governance.actions.write.citing import Citation, DocumentCache
from governance.actions.write.schema import Write
from governance.judges.base import Answer, Claim, Judge, Support
from governance.judges.rules import RULES
from governance.models import Grounding, Memory
from governance.models.review import MODEL_PARAPHRASE
from governance.rules.policy import AUTOMATIC, Settings
from governance.rules.reasons import Reason

_CONTEXT = 2 * limits.EVIDENCE
_NOT_IN_DOCUMENT = Reason(
    "evidence_not_in_document",
    "The evidence does not stand in the cited document.",
    hint="Copy the quote from the document exactly, with its spacing and punctuation.",
)
_CONTEXT_TOO_LONG = Reason(
    "not_asserted",
    f"The sentences around the evidence are longer than the limit of {_CONTEXT} bytes.",
    (),
    "Store the document with line breaks between its statements.",
)
MODEL_SAYS = {
    Answer.SUPPORTED: (MODEL_PARAPHRASE, "A model reads this as the evidence in other words."),
    Answer.UNSUPPORTED: ("model_unsupported", "A model does not find this in the evidence."),
    Answer.CONTRADICTED: ("model_unsupported", "A model reads the evidence as saying otherwise."),
}


class Treatment(Enum):
    ADMIT = "admit"
    MARK = "mark"
    HOLD = "hold"
    REFUSE = "refuse"


@dataclass
class Evidence:
    memory: Memory
    settings: Settings
    lacking: list[Reason]  # no policy and no judge makes up for these
    claim: Claim | None = None  # as the judges are asked
    support: Support | None = None

    @property
    def is_open(self) -> bool:
        """The rules could prove nothing either way, and policy lets a model say."""
        unproved = self.support is not None and self.support.answer == Answer.UNSUPPORTED
        return unproved and bool(self.claim) and not self.lacking and self.settings.model_support != "off"

    @property
    def vouched(self) -> bool:
        return self.support is not None and self.support.answer == Answer.SUPPORTED and not self.support.proof

    @property
    def lifts_refusal(self) -> bool:
        """A model's word does not: the claim would be held with no evidence. An admin may say otherwise."""
        proved = self.support is not None and self.support.proof is not None
        return proved or (self.vouched and self.settings.model_support == "admit")

    @property
    def treatment(self) -> Treatment:
        settings = self.settings
        if self.lacking:
            return Treatment.REFUSE
        if self.support is None or self.support.proof:
            return Treatment.ADMIT
        if self.vouched:
            enough = settings.model_support == AUTOMATIC and settings.require_evidence == "off"
            return Treatment.ADMIT if enough or settings.model_support == "admit" else Treatment.HOLD
        if settings.unsupported == "mark" and self.support.answer == Answer.UNSUPPORTED:
            return Treatment.MARK
        return Treatment.HOLD if settings.unsupported == "review" else Treatment.REFUSE

    @property
    def reasons(self) -> list[Reason]:
        if (support := self.support) is None:
            return self.lacking
        found = list(support.faults)
        if support.model:
            found.append(Reason(*MODEL_SAYS[support.answer], model=support.model, model_score=support.score))
        return self.lacking + found

    @property
    def remarks(self) -> list[Reason]:
        """What the writer of an admitted memory should know."""
        return self.reasons if self.treatment == Treatment.MARK else []

    def take(self, support: Support) -> None:
        self.support, memory = support, self.memory
        marked = Grounding.UNVERIFIED if self.treatment == Treatment.MARK else Grounding.UNGROUNDED
        memory.grounding = Grounding.MODEL if self.vouched else support.proof or marked
        if self.vouched:
            # A document's sentences are shown by its receipt, and are not the stored quote.
            span = list(support.span) if support.span and not memory.receipt else None
            memory.support = {"model": support.model, "score": support.score, "span": span}


def check(memory: Memory, write: Write, settings: Settings, document_cache: DocumentCache) -> Evidence:
    """By rule. It puts the receipt on the memory."""
    found = Evidence(memory, settings, _required(write, settings))
    if not write.evidence:
        return found
    subjects = write.subjects or []
    speaker = write.speaker or (subjects[0] if len(subjects) == 1 else None)
    if not write.document:
        found.claim = Claim(write.text, write.evidence, speaker)
        found.take(*RULES.support([found.claim]))
        return found
    opened = document_cache.open(write.document, write.scope)
    if not (citations := opened.citations(write.evidence)):
        found.lacking.append(_NOT_IN_DOCUMENT)
    elif not (citations := [each for each in citations if len(each.sentences) <= _CONTEXT]):
        found.take(Support(Answer.UNSUPPORTED, faults=(_CONTEXT_TOO_LONG,)))
    else:
        citation, found.claim, support = _best(citations, write.text, speaker, document_cache)
        memory.document, memory.receipt = opened.document, opened.receipt(citation)
        memory.content.evidence = citation.quote
        found.take(support)
    return found


def _best(
    citations: list[Citation], text: str, speaker: str | None, document_cache: DocumentCache
) -> tuple[Citation, Claim, Support]:
    """Of the places where a quote stands, the first with the fewest faults."""
    judged = []
    for citation in citations:
        claim = Claim(text, document_cache.read(citation), speaker)
        [support] = RULES.support([claim])
        judged.append((citation, claim, support))
        if not support.faults:
            break
    return min(judged, key=lambda each: len(each[2].faults))


def ask(judge: Judge, found: Sequence[Evidence]) -> None:
    asked = [(each, each.claim) for each in found if each.is_open and each.claim]
    for (each, _), support in zip(asked, judge.support([claim for _, claim in asked]), strict=True):
        # The rules' faults name the words to look at, which a model cannot.
        faults = each.support.faults if each.support and support.answer != Answer.SUPPORTED else ()
        each.take(support._replace(faults=faults))


def _required(write: Write, settings: Settings) -> list[Reason]:
    if settings.require_evidence == "document" and not write.document:
        hint = "Store the source as a document, then cite it with `document` and `evidence`."
        return [Reason("evidence_required", "Writes must cite a stored document.", hint=hint)]
    if settings.require_evidence == "quote" and not write.evidence:
        hint = "Send the words that support the claim as `evidence`."
        return [Reason("evidence_required", "Writes must quote their evidence.", hint=hint)]
    return []
