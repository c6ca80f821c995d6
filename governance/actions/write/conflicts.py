"""Step 6: what a write conflicts with, and what policy makes of that."""

from dataclasses import dataclass, field

from governance.actions import holding
from governance.actions.holding import Reason
from governance.actions.write.docket import Docket
from governance.actions.write.proposal import Proposal
from governance.models import Memory, Status
from governance.rules import trust


@dataclass
class Conflicts:
    own: list[Memory]  # replaced knowingly by their own source, which is no conflict
    rivals: list[Memory]
    contradictions: list[Reason]

    @property
    def opposed(self) -> list[Memory]:
        return self.rivals + [each.other for each in self.contradictions if each.other and not each.model]

    @property
    def reasons(self) -> list[Reason]:
        return [holding.key_conflict(rival) for rival in self.rivals[-_RIVALS_NAMED:]] + self.contradictions


@dataclass
class Ruling:
    hold: bool = False
    displaced: list[Memory] = field(default_factory=list)
    lost_to: list[Memory] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)  # by source, when trust was weighed


_RIVALS_NAMED = 16


def find(proposal: Proposal, docket: Docket, named: list[Memory], reserved: bool) -> Conflicts:
    source, neighbours = proposal.memory.source_id, docket.neighbours
    holders = neighbours.holders(proposal.bearings)
    knowingly = named + (holders if reserved or proposal.settings.own_updates == "supersede" else [])
    own = {each.uid: each for each in knowingly if each.source_id == source}
    rivals = {each.uid: each for each in holders + named if each.uid not in own}
    seen = {*own, *rivals}
    by_rules = [holding.contradiction(*each) for each in neighbours.contradicted(proposal.bearings)]
    contradictions = [
        each
        for each in docket.standing_suspicions(proposal) + by_rules
        if each.other and each.other.uid not in seen and each.other.status_at(docket.now) == Status.ACTIVE
    ]
    return Conflicts(list(own.values()), list(rivals.values()), contradictions[:_RIVALS_NAMED])


def rule(proposal: Proposal, docket: Docket, conflicts: Conflicts) -> Ruling:
    # A conflict across keys is a guess, so only a person settles it. A model's is never merely flagged.
    flagged = proposal.settings.contradictions == "flag"
    ruling = Ruling(hold=any(each.model or not flagged for each in conflicts.contradictions))
    writer, gap = proposal.memory.source, proposal.settings.trust_gap
    for rival in conflicts.rivals:
        # The rival's key picks the policy, or a lax prefix would be a way to supersede anything.
        policy = proposal.write.arbitration or proposal.actor.policy.for_key(rival.content.key, writer.name)
        if policy == "overwrite":
            ruling.displaced.append(rival)
        elif policy == "trust":
            ours, theirs = docket.trust(writer), docket.trust(rival.source)
            ruling.scores |= {writer.name: round(ours, 3), rival.source.name: round(theirs, 3)}
            if trust.exceeds(ours, theirs, gap):
                ruling.displaced.append(rival)
            elif trust.exceeds(theirs, ours, gap):
                ruling.lost_to.append(rival)
            else:
                ruling.hold = True
        elif policy == "manual":
            ruling.hold = True
    return ruling
