"""Whether one of the tenant's rules settles a write that would be held."""

from governance.actions.write.conflicts import Conflicts, Ruling
from governance.actions.write.proposal import Proposal
from governance.actions.write.snapshot import Snapshot
from governance.models import Choice, Rule
from governance.queries.learning import rules
from governance.rules.reasons import Reason, codes_of


def settling(
    proposal: Proposal, snapshot: Snapshot, reasons: list[Reason], found: Conflicts, ruling: Ruling
) -> Rule | None:
    """`reasons` are all that it would be held for. Where rules disagree, a person decides."""
    asks_for_a_person = proposal.write.arbitration == "manual"
    if proposal.imported or asks_for_a_person or ruling.lost_to:
        return None
    hold = rules.hold_of(proposal.memory, codes_of(reasons), found.own + found.opposed)
    if hold is None:
        return None
    covering = [rule for rule, terms in snapshot.rules if terms.covers(hold)]
    if len({hold.meaning(rule.choice) for rule in covering}) != 1:
        return None
    rule = covering[0]
    if rule.choice == Choice.BOTH and found.own:  # its source asked to replace these
        return None
    return rule if rule.terms.settles(hold) else None
