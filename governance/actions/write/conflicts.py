"""Step 6: what a write conflicts with, and what policy makes of that."""

from dataclasses import dataclass, field

from governance.actions import activation
from governance.actions.activation import Obstacles, key_conflict
from governance.actions.write import own_updates
from governance.actions.write.proposal import Proposal
from governance.actions.write.snapshot import Snapshot
from governance.models import Memory
from governance.rules import trust
from governance.rules.reasons import Reason


@dataclass
class Conflicts:
    own: list[Memory]  # replaced knowingly by their own source, which is no conflict
    rivals: list[Memory]
    twins: list[Memory]  # with the same text, which it is meant to correct
    contradictions: list[Reason]
    updates: list[Reason]  # contradictions that policy lets it settle, by replacing its own memories

    @property
    def opposed(self) -> list[Memory]:
        return self.rivals + [each.other for each in self.contradictions if each.other]

    @property
    def reasons(self) -> list[Reason]:
        held_keys = [key_conflict(rival) for rival in self.rivals[-_RIVALS_NAMED:]]
        return held_keys + self.contradictions + self.updates


@dataclass
class Ruling:
    hold: bool = False
    displaced: list[Memory] = field(default_factory=list)
    lost_to: list[Memory] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)  # by source, when trust was weighed


_RIVALS_NAMED = 16


def find(proposal: Proposal, obstacles: Obstacles, named: list[Memory], reserved: bool) -> Conflicts:
    source, holders = proposal.memory.source_id, obstacles.holders
    knowingly = named + (holders if reserved or proposal.settings.own_updates == "supersede" else [])
    knowingly += [each for each in obstacles.twins if proposal.verifies(each)]
    own = {each.uid: each for each in knowingly if each.source_id == source}
    rivals = {each.uid: each for each in holders + named if each.uid not in own}
    contradictions, updates = [], []
    for found in obstacles.contradictions(but={*own, *rivals}):
        if found.other and own_updates.may_replace(proposal, found, found.other):
            own[found.other.uid] = found.other
            updates.append(found)
        else:
            contradictions.append(found)
    return Conflicts(list(own.values()), list(rivals.values()), obstacles.twins, contradictions, updates)


def rule(proposal: Proposal, snapshot: Snapshot, conflicts: Conflicts) -> Ruling:
    ruling = Ruling(hold=activation.must_wait(conflicts.contradictions, proposal.settings))
    writer, gap = proposal.memory.source, proposal.settings.trust_gap
    for rival in conflicts.rivals:
        # The rival's key picks the policy, or a lax prefix would be a way to supersede anything.
        policy = proposal.write.arbitration or proposal.actor.policy.for_key(rival.content.key, writer.name)
        if policy == "overwrite":
            ruling.displaced.append(rival)
        elif policy == "trust":
            ours, theirs = snapshot.trust(writer), snapshot.trust(rival.source)
            ruling.scores |= {writer.name: round(ours, 3), rival.source.name: round(theirs, 3)}
            if trust.exceeds(ours, theirs, gap):
                ruling.displaced.append(rival)
            elif trust.exceeds(theirs, ours, gap):
                ruling.lost_to.append(rival)
            else:
                ruling.hold = True
        elif policy == "manual" or rival in conflicts.twins:  # one text is never active twice
            ruling.hold = True
    return ruling
