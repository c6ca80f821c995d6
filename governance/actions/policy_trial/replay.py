"""Going through the history once, with each verdict's effects on the writes after it."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from datetime import timedelta
from typing import Any

from pydantic import Field

from governance import clock, inputs
from governance.actions import policy, reads
from governance.actions.policy_trial import answers
from governance.actions.policy_trial.history import History, Recorded
from governance.actions.policy_trial.past import Past, stays_automatic
from governance.actions.policy_trial.report import Example, Trial, Unknown
from governance.actions.write import Outcome, Result, pipeline
from governance.actions.write.citing import DocumentCache
from governance.actions.write.evidence import Treatment
from governance.actions.write.prepare import prepare
from governance.actions.write.proposal import Proposal, propose
from governance.errors import Conflict, Forbidden, Invalid, NotFound, Throttled
from governance.judges.base import Answer
from governance.judges.rules import RULES
from governance.models import Event, EventType, Memory, Role, Status
from governance.models.review import MODEL_CONTRADICTION
from governance.queries.actors import OVERSEERS, Actor
from governance.rules.policy import AUTOMATIC
from governance.rules.reasons import codes_of
from governance.storage import tenants, transactions

_ENDINGS = (Status.ARCHIVED, Status.DELETED, Status.EXPIRED, Status.ERASED)


class Proposed(inputs.Input):
    settings: dict[str, Any] = Field(description="The changes. Null unsets one; `preset` sets several.")
    source: inputs.Label | None = Field(None, description="They are an override for this source,")
    prefix: inputs.Key | None = Field(None, description="or for this key prefix.")
    days: float = Field(30, gt=0, le=3650, description="How far back to go.")
    limit: int = Field(500, ge=1, le=2000, description="The most writes to try: the latest.")


def try_policy(proposed: Proposed, *, actor: Actor) -> Trial:
    """It saves nothing, and takes no lock."""
    actor.require(OVERSEERS, "try a policy")
    with reads.not_shown(), transactions.snapshot():
        actor = actor.refreshed()
        tenant = copy(actor.tenant)
        new = policy.proposed(actor.policy, proposed.settings, source=proposed.source, prefix=proposed.prefix)
        tenants.set_policy(tenant, new)
        history = History(clock.now() - timedelta(days=proposed.days), proposed.limit, actor=actor)
        trial = Trial(history.events[0].at if history.events else None, history.cut_short)
        if history.refusals:
            trial.unknown[Unknown.REFUSED] = history.refusals
        if history.writes:
            _Replay(history, trial, Actor(tenant, actor.name, Role.REVIEWER)).run()
    reads.note(example.memory for shift in trial.changes for example in shift.examples)
    return trial


class _Replay:
    def __init__(self, history: History, trial: Trial, actor: Actor) -> None:
        """`actor` has the proposed policy."""
        self._history, self._trial = history, trial
        writes = [history.writes[each] for each in sorted(history.writes)]
        self._updates = answers.Updates(writes, actor.policy)
        documents = DocumentCache(actor)
        self._proposals = {
            each.event.id: proposal for each in writes if (proposal := self._propose(each, actor, documents))
        }
        proposals = [each for each in self._proposals.values() if isinstance(each, Proposal)]
        prepare(proposals)
        held = [each.memory for each in writes if each.event.type == EventType.QUARANTINED]
        self._rejected = {each.id for each in held if each.status == Status.REJECTED}
        self._past = Past(history, proposals, actor=actor)
        self._really = {uid: each.status for uid, each in self._past.by_uid.items()}
        self._unmet: defaultdict[int, set[str]] = defaultdict(set)  # by scope: active here, and not really
        self._void: set[str] = set()  # writes that went another way, and their reviews

    def _propose(self, write: Recorded, actor: Actor, documents: DocumentCache) -> Proposal | Result | None:
        memory = write.memory
        if memory.is_erased or memory.is_lost or (memory.document and memory.document.redactions):
            self._trial.unknown[Unknown.ERASED] += 1
            return None
        if MODEL_CONTRADICTION in write.codes and not self._updates.found[memory.uid]:
            self._trial.unknown[Unknown.UNTRACED] += 1
            return None
        try:
            proposal = propose(write.as_sent(), replace(actor, source=memory.source), documents)
        except Forbidden as problem:
            return Result.of(problem)
        except (Conflict, Invalid, NotFound):
            self._trial.unknown[Unknown.ERASED] += 1
            return None
        evidence = proposal.evidence
        if evidence.is_open and evidence.support:
            if said := answers.support(write):
                faults = () if said.answer == Answer.SUPPORTED else evidence.support.faults
                evidence.take(said._replace(faults=faults))
            elif write.settings.model_support == "off":
                self._trial.unknown[Unknown.UNASKED] += 1
        return proposal

    def run(self) -> None:
        for event in self._history.moves:
            memory = self._history.memories[event.memory_id or 0]
            self._past.go_to(event.at)
            self._really[memory.uid] = event.new_status
            cause = self._history.consequences.get(event.id)
            if event.id in self._proposals:
                self._judge(self._history.writes[event.id], self._proposals[event.id])
            elif not (cause and cause.event.id in self._proposals) and self._still_happens(event, memory):
                self._past.move(memory, event.new_status)
            self._compare(memory)

    def _still_happens(self, event: Event, memory: Memory) -> bool:
        """What people and time did, where the memory stands as it did for them."""
        if self._void.intersection((event.data.get("by"), event.entry.get("review"))):
            return event.new_status in (Status.DELETED, Status.EXPIRED) and memory.status == Status.ACTIVE
        living = memory.status in (Status.ACTIVE, Status.PENDING)
        return memory.status == event.old_status or (living and event.new_status in _ENDINGS)

    def _compare(self, memory: Memory) -> None:
        unmet = memory.status == Status.ACTIVE != self._really[memory.uid]
        (self._unmet[memory.scope].add if unmet else self._unmet[memory.scope].discard)(memory.uid)

    def _judge(self, write: Recorded, proposal: Proposal | Result) -> None:
        result = proposal if isinstance(proposal, Result) else self._verdict(write, proposal)
        was = write.event.type
        if result.outcome != was:
            self._void.update(filter(None, (write.memory.uid, write.event.entry.get("review"))))
        example = Example(write.memory, codes_of(result.reasons))
        self._trial.count(was, result.outcome.value, example, rejected=write.memory.id in self._rejected)

    def _verdict(self, write: Recorded, proposal: Proposal) -> Result:
        past, memory = self._past, write.memory
        past.meet(proposal, write, self._updates.found[memory.uid])
        try:
            result = pipeline.judge(proposal, past)
        except Throttled as problem:
            return Result.of(problem)
        evidence = proposal.evidence
        doubted = proposal.write.evidence and evidence.treatment in (Treatment.REFUSE, Treatment.HOLD)
        if doubted and (result.outcome == Outcome.REFUSED or evidence.vouched):
            past.note_refusal(proposal)
        if result.memory and result.memory.uid == proposal.memory.uid:  # else it is not stored
            self._note_doubts(write, proposal, result)
            memory.grounding, memory.removed_by = result.memory.grounding, result.memory.removed_by
            past.move(memory, result.memory.status)
            past.note_stored(proposal)
            for uid in result.memory.supersedes if result.outcome == Outcome.ADMITTED else ():
                past.move(past.by_uid[uid], Status.SUPERSEDED)
                self._compare(past.by_uid[uid])
        return result

    def _note_doubts(self, write: Recorded, proposal: Proposal, result: Result) -> None:
        by_models = write.event.data.get("judge", RULES.name) != RULES.name
        admitted, settings = result.outcome == Outcome.ADMITTED, proposal.settings
        doubts = {
            Unknown.UNCOMPARED: by_models and bool(self._unmet[write.memory.scope]),
            Unknown.UNSURE: not admitted and write.memory.uid in self._updates.unsure,
            Unknown.BURST: settings.burst_limit == AUTOMATIC
            and not stays_automatic(settings, write.settings),
        }
        self._trial.unknown.update(why for why, applies in doubts.items() if applies)
