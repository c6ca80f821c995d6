"""What a bulk decision would do, however many reviews it covers."""

import copy
import time
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from governance import clock, judges
from governance.actions import reads
from governance.actions.judging.comparison import Comparison
from governance.actions.reviews.bulk import require_choice
from governance.errors import Unavailable
from governance.models import Choice, Memory, Status
from governance.queries import paging, queue, reviews
from governance.queries.actors import Actor
from governance.queries.changes import Place
from governance.queries.neighbours import Lookups, Neighbours
from governance.queries.reviews import Case
from governance.rules.text import canonical, normalise
from governance.storage import terms

JUDGING_SECONDS = 5.0
_JUDGED_TOGETHER = 10
_OPENED_TOGETHER = 500
_CONTRADICTS = "It contradicts an earlier write in this list."
# Reasons that lie in a write's own text, and that a harmless burst around it would hide.
_ALARMING = {
    "injection",
    "secret",
    "personal_data",
    "previously_erased",
    "previously_rejected",
    "previously_refused",
    "missing_scope",
}


@dataclass(slots=True)
class Item:
    uid: str
    version: str
    rivals: list[str]
    alarms: set[str]  # if it would be let in
    left_out: str = ""  # why


@dataclass
class Preview:
    items: list[Item] = field(default_factory=list)  # oldest first
    unjudged: int = 0  # how many share a scope with another, and were not compared by the models in time

    @property
    def ready(self) -> list[Item]:
        return [item for item in self.items if not item.left_out]

    @property
    def versions(self) -> dict[str, str]:
        return {item.uid: item.version for item in self.ready}

    @property
    def alarms(self) -> Counter[str]:
        return Counter(code for item in self.ready for code in item.alarms)

    @property
    def rival_count(self) -> int:
        return len({uid for item in self.ready for uid in item.rivals})

    @property
    def by_urgency(self) -> list[Item]:
        """What would be let in against a tripwire, then what is left out, then the rest."""
        return sorted(self.items, key=lambda item: 1 if item.left_out else 0 if item.alarms else 2)


def preview(wanted: queue.QueueFilter, uids: Collection[str] | None, choice: str, *, actor: Actor) -> Preview:
    """For the named reviews that are open, or for all that match. The caller opens those that it shows."""
    require_choice(choice, actor)
    selected = queue.selection(wanted, uids, actor=actor)
    found, letting_in = Preview(), _LettingIn(choice, [place for _, place in selected])
    with reads.not_shown():
        for start in range(0, len(selected), _OPENED_TOGETHER):
            ids = [review for review, _ in selected[start : start + _OPENED_TOGETHER]]
            rows = paging.where(queue.matching(queue.QueueFilter(), actor=actor).order_by("id"), "id", ids)
            cases = reviews.cases(rows, actor=actor)
            items = [_item(case, choice, actor) for case in cases]
            if choice != Choice.OLD:
                letting_in.add([(c, i) for c, i in zip(cases, items, strict=True) if not i.left_out])
            found.items += items
        found.unjudged = letting_in.ask_the_models(actor)
    return found


def _item(case: Case, choice: str, actor: Actor) -> Item:
    alarms = set() if choice == Choice.OLD else {finding.code for finding in case.findings} & _ALARMING
    item = Item(case.review.uid, case.version, [rival.uid for rival in case.rivals], alarms)
    if case.memory.source.name == actor.name:
        item.left_out = "It is your own write."
    elif case.memory.status_at(clock.now()) == Status.EXPIRED:
        item.left_out = "It has expired."
    return item


class _LettingIn:
    """Leaves out each write that could not become active after the earlier ones in its place."""

    def __init__(self, choice: str, places: list[Place]) -> None:
        self._choice = choice
        self._crowded = {place for place, count in Counter(places).items() if count > 1}
        self._taken: set[object] = set()
        self._accepted: list[tuple[Memory, Item]] = []
        self._as_active: defaultdict[Place, list[tuple[Memory, Collection[int]]]] = defaultdict(list)

    def add(self, candidates: list[tuple[Case, Item]]) -> None:
        meeting = [
            (Lookups(case.memory), item)
            for case, item in candidates
            if Place.of(case.memory) in self._crowded
        ]
        neighbours = Neighbours([lookups for lookups, _ in meeting], clock.now())
        for place in {Place.of(lookups.memory) for lookups, _ in meeting}:
            for earlier in self._as_active[place]:
                neighbours.remember(*earlier)
        opposed = {item.uid: lookups for lookups, item in meeting}
        for case, item in candidates:
            held, spots, lookups = case.memory, self._spots(case), opposed.get(item.uid)
            if spots & self._taken:
                item.left_out = "An earlier write in this list takes the same place."
            elif lookups and any(
                other.uid not in item.rivals for other, _ in neighbours.contradicted(lookups)
            ):
                item.left_out = _CONTRADICTS
            else:
                self._taken |= spots
                if lookups:
                    active = copy.copy(held)
                    active.status = Status.ACTIVE
                    self._as_active[Place.of(held)].append((active, terms.of(held)))
                    neighbours.remember(*self._as_active[Place.of(held)][-1])
                    self._accepted.append((held, item))

    def _spots(self, case: Case) -> set[object]:
        held, content = case.memory, case.memory.content
        said = canonical(content.text), content.date, *sorted(content.subjects)
        own = held.scope, held.audience, normalise(content.key) if content.key else said
        return {own, *(rival.uid for rival in case.rivals if self._choice == Choice.NEW)}

    def ask_the_models(self, actor: Actor) -> int:
        """Says how many they did not get to. The decision itself has every one compared."""
        if not self._accepted or not (judge := judges.models(urgent=False)):
            return 0
        comparison, deadline = Comparison(judge, actor), time.monotonic() + JUDGING_SECONDS
        coming: set[str] = set()
        for start in range(0, len(self._accepted), _JUDGED_TOGETHER):
            some = self._accepted[start : start + _JUDGED_TOGETHER]
            if time.monotonic() >= deadline:
                return len(self._accepted) - start
            try:
                comparison.consult([memory for memory, _ in some])
            except Unavailable:
                return len(self._accepted) - start
            for memory, item in some:
                if any(other.uid in coming for other, _ in comparison.outdated_by(memory) or ()):
                    item.left_out = _CONTRADICTS
                else:
                    coming.add(memory.uid)
        return 0
