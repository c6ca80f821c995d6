"""With the models: one ranking of words and meaning, then the reranker, and when to abstain."""

import heapq
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from governance.rules import names, passages, subjects, text
from governance.rules.recall import blending
from governance.rules.recall.focusing import Focus
from governance.rules.recall.judging import KNOWN, Candidate, Ranked, Ranking, Reading, abstention
from governance.rules.recall.why import Why

_OPENED, _OPENED_OF_OTHERS = 14, 4
_RERANKED, _RERANKED_OF_OTHERS = 10, 2
_HOPELESS = 0.9  # so far behind the best, a memory is not worth the reranker's time
_SHOWN = 0.3  # of the best one's rank
_AROUND = 3  # memories before and after
_RELATED = 0.2  # the cosine from which a memory bears on a request
_ALL_WORDS = 0.99  # a memory with so much of the question is an answer, whatever a model thinks
_MENTION = 0.05  # off a memory about someone else that names the party
_MENTION_STRENGTH = 0.8
_DETAILS = 5  # words of a question, from where it is as particular as it gets
_TIE = 0.02  # the most that a memory's own score adds
READ_WHOLE = 300  # characters


class Near(NamedTuple):
    """A memory's sentence that is closest to the question."""

    cosine: float | None  # None if the memory has no vector yet
    start: int
    end: int


def to_embed(focused: Focus) -> str:
    """Without the party's name, as memories are embedded without their subjects'."""
    return passages.without_names(focused.query.written, [subjects.USER, *(e.name for e in focused.parties)])


def shortlist_with_meaning(focused: Focus, near: Mapping[int, Near], limit: int) -> list[int]:
    """The best by words and meaning together, and a few of other people's to set them against."""
    words, context = focused.likely, _context(focused, near)
    ranks = {
        record: blending.rank(Why(words.get(record, 0), each.cosine, context=context.get(record, 0)))
        for record, each in near.items()
    }

    def best(records: Iterable[int], count: int) -> list[int]:
        return heapq.nlargest(count, records, key=lambda each: (each in focused.exact, ranks[each], each))

    if not focused.parties or focused.is_about_owner:
        return best(ranks, max(limit, _OPENED + _OPENED_OF_OTHERS))
    own = ranks.keys() & focused.records
    return best(own, max(limit, _OPENED)) + best(ranks.keys() - own, _OPENED_OF_OTHERS)


def _context(focused: Focus, near: Mapping[int, Near]) -> dict[int, float]:
    """Facts noted together come from one occasion, and only one of them may name it."""
    order = sorted(focused.filed)
    cosines = [(near[record].cosine or 0) if record in near else 0 for record in order]
    return {
        record: max([0, *cosines[max(at - _AROUND, 0) : at], *cosines[at + 1 : at + 1 + _AROUND]])
        for at, record in enumerate(order)
        if record in near
    }


class Weighing:
    """Have the reranker score `passages`, if it is on, and then ask for the `verdict`."""

    def __init__(
        self,
        focused: Focus,
        candidates: Sequence[Candidate],
        rivals: Mapping[str, Set[int]],
        near: Mapping[int, Near],
    ) -> None:
        self._focused, self._near = focused, near
        self._read = Reading(focused, candidates, rivals)
        context = _context(focused, near)
        self.whys = {
            each.record: self._read.why(each)._replace(
                meaning=near[each.record].cosine, context=context.get(each.record, 0)
            )
            for each in candidates
        }
        self._lifts: dict[int, float] = {}
        self._own = self._in_order(self._read.own)
        self._others = self._in_order(self._read.others)

    def passages(self) -> dict[int, str]:
        """Other people's are reworded as the party's, to see whether the question's facts are theirs."""
        if not (self._own and self._focused.weights):
            return {}
        least = self._rank(self._own[0]) - _HOPELESS
        read = [*self._own[:_RERANKED], *self._others[:_RERANKED_OF_OTHERS]]
        return {each.record: self._passage(each) for each in read if self._rank(each) >= least}

    def take(self, log_odds: Mapping[int, float]) -> None:
        for record, value in log_odds.items():
            self.whys[record] = self.whys[record]._replace(reranker=blending.chance(value))
        self._lifts = blending.lifts(
            {e.record: log_odds[e.record] for e in self._own if e.record in log_odds}
        )
        self._own = self._in_order(self._own)

    def tests(self) -> dict[str, list[float]]:
        """What tells whether the best is good enough, and whether the question's facts are someone else's.

        Anyone may have a better answer to "Where does Ann live?", so a rival counts by how much is asked.
        """
        if not self._own:
            return {}
        whys, unheard = [self.whys[each.record] for each in self._own], self._read.unheard
        signals = [(why.words, blending.meaning(why), blending.reranked(why)) for why in whys]
        found = {"enough": [*map(max, zip(*signals, strict=True)), unheard]}
        if self._others:
            best, rival = self._strongest(self._own), self._strongest(self._others)
            asked = min(len(self._focused.weights), _DETAILS)
            found["theirs"] = [asked * (rival - best) / max(best, _RELATED), unheard]
        return found

    def standing(self) -> dict[int, list[float]]:
        """For each that may answer, what its score is made of."""
        best = self._strongest(self._own)
        return {each.record: [self._rank(each), best] for each in self._own}

    def _strongest(self, candidates: Iterable[Candidate]) -> float:
        def strength(record: int) -> float:
            share = _MENTION_STRENGTH if record in self._read.mentions else 1
            return share * blending.strength(self.whys[record])

        return max((strength(each.record) for each in candidates), default=0)

    def verdict(self, limit: int, embedder: str, reranker: str) -> Ranking:
        heads = blending.heads(embedder, reranker if self._lifts else None)
        shown = self._shown(heads)[:limit]
        if not shown:
            is_about_someone = self._focused.parties or self._focused.query.is_personal
            near = [each for each in self._read.about if is_about_someone or self._bears_on_it(each)]
            known = [each.text for each in self._in_order(near)[:KNOWN]]
            return Ranking([], abstention(self._focused, known, self._read.lacking))
        ranked, score, standing = [], 1.0, self.standing()
        for each in shown:  # no score exceeds that of one before it
            why = self.whys[each.record]
            if self._focused.weights:
                score = min(score, blending.chance(blending.log_odds(heads["score"], standing[each.record])))
            ranked.append(Ranked(each.record, round(score, 4), why.rounded()))
        return Ranking(ranked)

    def _shown(self, heads: blending.Heads) -> list[Candidate]:
        focused = self._focused
        if not self._own:
            return []
        if not focused.weights:  # "What do you know about me?"
            return self._own if focused.parties or focused.query.is_personal else []
        ranks = {each.record: blending.rank(self.whys[each.record]) for each in self._own}
        least = _SHOWN * max(ranks.values())
        close = [each for each in self._own if ranks[each.record] >= least or each is self._own[0]]
        if not focused.query.asks_for_fact:
            return [each for each in close if self._bears_on_it(each)]
        is_answer = all(blending.log_odds(heads[test], each) >= 0 for test, each in self.tests().items())
        is_literal = any(self.whys[each.record].words >= _ALL_WORDS for each in close)
        if is_literal and not focused.query.wants_account():  # a full answer needs no context
            return [each for each in close if self._bears_on_it(each)]
        return close if is_answer or is_literal else []

    def _bears_on_it(self, candidate: Candidate) -> bool:
        return (self._near[candidate.record].cosine or 0) >= _RELATED or self._read.is_on_topic(candidate)

    def _rank(self, candidate: Candidate) -> float:
        is_mention = candidate.record in self._read.mentions
        return (
            blending.rank(self.whys[candidate.record])
            + self._lifts.get(candidate.record, 0)
            - _MENTION * is_mention
        )

    def _in_order(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        def place(each: Candidate) -> tuple[int, float, int]:
            why = self.whys[each.record]
            fit = self._rank(each) if self._focused.weights else 0
            return len(why.identifiers), fit + _TIE * each.score, each.record

        return sorted(candidates, key=place, reverse=True)

    def _passage(self, candidate: Candidate) -> str:
        _, start, end = self._near[candidate.record]
        said = candidate.text if len(candidate.text) <= READ_WHOLE else candidate.text[start:end]
        if candidate.key:
            said = f"{candidate.key}: {said}" if len(said.split()) < 4 else said  # "plan: Team"
        if not self._focused.parties:
            return said
        name = self.whys[candidate.record].subject
        if name is None:
            name = self._focused.parties[0].name
            said = _swapped(said, candidate.subjects[0], name) if candidate.subjects else said
        return said if set(text.words(said)) & set(names.key(name).split()) else f"{name}: {said}"


def _swapped(said: str, one: str, other: str) -> str:
    exchange = {one: other, other: one}
    either = "|".join(map(re.escape, sorted(exchange, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{either})(?!\w)", lambda match: exchange[match[0]], said)
