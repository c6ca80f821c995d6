"""Recording automatic verdicts, and drawing some for a spot check. It makes no query."""

from collections.abc import Sequence
from random import Random, SystemRandom

from governance.actions.change import Change
from governance.actions.write.proposal import Proposal
from governance.models import AutomaticVerdict, Decider, Draw, EventType, Memory, Rule
from governance.rules.learning import WATCHED_RATE

# The system's, so that nothing that a writer sends or sees tells which write will be checked.
chance: Random = SystemRandom()


def record(
    change: Change,
    proposal: Proposal,
    decider: Decider,
    choice: str,
    rivals: Sequence[Memory],
    rule: Rule | None = None,
) -> None:
    draw = _draw(proposal.settings.spot_check_rate, bool(rule and rule.watched))
    if not (draw or rule):
        return
    memory = proposal.memory
    verdict = AutomaticVerdict(
        memory_id=memory.id,
        decider=decider,
        rule_id=rule.id if rule else None,
        choice=choice,
        rivals=[each.uid for each in rivals],
        at=change.now,
        draw=draw,
    )
    change.add(verdict)
    # Not an event of the memory, which its writer could read, and so delete the write ahead of its check.
    change.record(
        EventType.RULE_APPLIED if rule else EventType.SPOT_CHECK_DRAWN,
        actor=proposal.actor.name,
        source=memory.source,
        verdict=verdict.uid,
        write=memory.uid,
        decider=str(decider),
        rule=rule and rule.uid,
        choice=str(choice),
        rivals=verdict.rivals,
        draw=str(draw),
    )


def _draw(rate: float, watched: bool) -> str:
    if not rate:
        return ""
    number = chance.random()
    if number < rate:
        return Draw.SAMPLE
    return Draw.WATCH if watched and number < WATCHED_RATE else ""
