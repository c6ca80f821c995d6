"""Asking the optional models about a batch, before the lock. What they say can only hold a write."""

import heapq
import operator
from collections.abc import Sequence

from governance.actions.holding import Reason
from governance.actions.write.citing import Library
from governance.actions.write.proposal import Proposal
from governance.models import Memory, Status
from governance.models.review import MODEL_CONTRADICTION, MODEL_PARAPHRASE
from governance.queries import same_subject
from governance.rules import text, topics
from governance.semantic import Models

CANDIDATES = 3
# NLI models call two unrelated statements a contradiction, so only texts on one topic are put to them.
_ON_TOPIC = 0.3
_CONTRADICTS = 0.92
_ENTAILS = 0.9
_WORDING = "asserts_more_than_evidence"


def consult(models: Models, proposals: Sequence[Proposal], library: Library) -> None:
    """Fill in each proposal's suspicions."""
    live = [
        each for each in proposals if not each.seed or each.seed.status in (Status.ACTIVE, Status.PENDING)
    ]
    for proposal in live:
        proposal.suspicions += _paraphrase(models, proposal, library)
    _find_contradictions(models, [each for each in live if not _is_refused(each)])


def _is_refused(proposal: Proposal) -> bool:
    return (
        bool(proposal.ungrounded) and not proposal.paraphrased and proposal.settings.unsupported != "review"
    )


def _paraphrase(models: Models, proposal: Proposal, library: Library) -> list[Reason]:
    if not _is_refused(proposal) or any(fault.code != _WORDING for fault in proposal.ungrounded):
        return []
    score = models.entailment(_said(proposal, library), proposal.write.text)
    if score < _ENTAILS:
        return []
    return [_suspicion(MODEL_PARAPHRASE, "A model reads this as the evidence in other words.", models, score)]


def _said(proposal: Proposal, library: Library) -> str:
    """What the gate judged: in a document, the whole sentences around the quote."""
    write, receipt = proposal.write, proposal.memory.receipt
    said, subjects = write.evidence or "", write.subjects or []
    if write.document and receipt:
        citations = library.open(write.document, write.scope).citations(said)
        said = next((each.context for each in citations if each.byte_start == receipt["byte_start"]), "")
    speaker = write.speaker or (subjects[0] if len(subjects) == 1 else None)
    return f'{speaker} said: "{said}"' if speaker else said


def _find_contradictions(models: Models, proposals: list[Proposal]) -> None:
    sought = [same_subject.Topic(each.memory) for each in proposals]
    vectors: dict[str, list[float]] = {}  # they end with this call
    # Earlier writes may yet be held. Each kind has its own places, so that those crowd out nothing active.
    unsuspected, suspected = same_subject.Unstored(), same_subject.Unstored()
    for proposal, topic, stored in zip(proposals, sought, same_subject.stored(sought), strict=True):
        for others in (stored, unsuspected.near(topic), suspected.near(topic)):
            for other in _closest(models, proposal, others, vectors):
                proposal.suspicions += _contradiction(models, proposal.memory, other)
        if not (proposal.write.dry_run or proposal.ungrounded or proposal.tripped):
            (suspected if proposal.suspicions else unsuspected).add(topic)


def _closest(
    models: Models, proposal: Proposal, others: list[Memory], vectors: dict[str, list[float]]
) -> list[Memory]:
    own = proposal.memory.content
    claim, key = text.canonical(own.text), own.key and text.normalise(own.key)
    # What the write repeats, replaces or contests by key is for the rules and the policy.
    others = [
        other
        for other in others
        if other.uid not in (proposal.write.supersedes or ())
        and text.canonical(other.content.text) != claim
        and not (key and key == text.normalise(other.content.key or ""))
        and topics.can_oppose(own.text, other.content.text)
    ]
    if not others:
        return []
    ours = topics.without_names(own.text, own.subjects)
    theirs = {each.uid: topics.without_names(each.content.text, each.content.subjects) for each in others}
    new = sorted({ours, *theirs.values()} - vectors.keys(), key=len)  # texts of like length need less padding
    vectors.update(zip(new, models.vectors(new), strict=True))
    closeness = {uid: sum(map(operator.mul, vectors[ours], vectors[each])) for uid, each in theirs.items()}
    on_topic = (other for other in others if closeness[other.uid] >= _ON_TOPIC)
    return heapq.nlargest(CANDIDATES, on_topic, key=lambda other: closeness[other.uid])


def _contradiction(models: Models, new: Memory, old: Memory) -> list[Reason]:
    ours, theirs = new.content.text, old.content.text
    # The model must say so in both directions, unless one text denies: "has no pets" against "walks her dog".
    one_is_enough = topics.denies(ours) != topics.denies(theirs)
    score = models.contradiction(theirs, ours)
    if (score < _CONTRADICTS) == one_is_enough:  # the other direction can change the answer
        score = (max if one_is_enough else min)(score, models.contradiction(ours, theirs))
    if score < _CONTRADICTS:
        return []
    return [
        _suspicion(MODEL_CONTRADICTION, "A model reads this as contradicting a memory.", models, score, old)
    ]


def _suspicion(code: str, message: str, models: Models, score: float, other: Memory | None = None) -> Reason:
    return Reason(code, message, other=other, model=models.name[:200], model_score=round(score, 3))
