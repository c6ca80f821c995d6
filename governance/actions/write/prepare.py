"""Reading, screening, hashing and sealing proposals, all without the lock."""

from collections.abc import Sequence

from governance.actions.write import screening
from governance.actions.write.proposal import Proposal
from governance.models import StatusGroup, Subject
from governance.queries import markers
from governance.queries.neighbours import Lookups
from governance.rules import names, subjects
from governance.storage import index, keyring, terms


def prepare(proposals: Sequence[Proposal]) -> None:
    """Step by step, not write by write: a processor is much quicker at a step that it has just done."""
    keyring.stock(sum(not each.write.dry_run for each in proposals))
    for step in (_read_subjects, _read_claims, _screen, _locate, Proposal.seal):
        for proposal in proposals:
            step(proposal)
    if proposals:
        markers.search_ahead([each.memory for each in proposals], proposals[0].actor.tenant)
    for proposal in proposals:
        proposal.is_prepared = True


def _read_subjects(proposal: Proposal) -> None:
    write, distinct = proposal.write, dict[str, str]()
    for name in write.subjects or subjects.read_subjects(write.text, write.speaker):
        distinct.setdefault(names.key(name), name.strip())
    proposal.memory.content.subjects = list(distinct.values())


def _read_claims(proposal: Proposal) -> None:
    _ = proposal.memory.statement  # it is cached


def _screen(proposal: Proposal) -> None:
    proposal.tripped = screening.text_tripwires(proposal.memory.content, proposal.settings)
    proposal.tripped += proposal.cited_hits


def _locate(proposal: Proposal) -> None:
    memory = proposal.memory
    proposal.lookups = Lookups(
        memory, subjects_were_read=not proposal.write.subjects, joins_holders=proposal.joins_holders
    )
    proposal.terms = terms.of(memory, proposal.lookups.same_text)
    proposal.claim = terms.Terms(memory.tenant_id).claim(memory)
    subject = terms.Terms(memory.tenant_id, Subject).subject
    place = int(StatusGroup.ACTIVE), memory.scope, index.audience_number(memory.audience)
    proposal.subjects = {(subject(name), *place): name for name in memory.content.subjects}
