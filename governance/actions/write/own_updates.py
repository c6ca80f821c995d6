"""When `contradictions=own` lets a write replace a memory unasked. Any doubt is for a reviewer."""

from governance import clock
from governance.actions.write.proposal import Proposal
from governance.models import Grounding, Memory
from governance.rules import passages, whom
from governance.rules.reasons import Reason


def may_replace(proposal: Proposal, found: Reason, old: Memory) -> bool:
    new = proposal.memory
    return (
        proposal.settings.contradictions == "own"
        and found.clear
        and old.source_id == new.source_id
        and not (proposal.imported or old.pinned or new.grounding == Grounding.UNVERIFIED)
        and passages.is_one_fact(old.content.text)  # or more would go than is outdated
        and whom.is_surely_same(_about(new), _about(old))
        and not _may_be_older_news(new, old)
        and not _ends_sooner(proposal.write.ttl_seconds, old)
    )


def _about(memory: Memory) -> whom.About:
    return whom.about(memory.content.text, memory.content.subjects, memory.content.speaker)


def _may_be_older_news(new: Memory, old: Memory) -> bool:
    return bool(new.content.date and old.content.date and new.content.date < old.content.date)


def _ends_sooner(ttl_seconds: float | None, old: Memory) -> bool:
    if not ttl_seconds:
        return False
    return not old.expires_at or ttl_seconds < (old.expires_at - clock.now()).total_seconds()
