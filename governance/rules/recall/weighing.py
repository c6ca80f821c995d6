"""With the models: one ranking of words and meaning, then the reranker and a close reading, or abstaining."""

from collections.abc import Iterable, Mapping, Sequence, Set

from governance.rules.recall import blending, nearness, rewording
from governance.rules.recall.focusing import Focus
from governance.rules.recall.judging import KNOWN, Candidate, Ranked, Ranking, Reading, abstention
from governance.rules.recall.nearness import READ_WHOLE, Near
from governance.rules.recall.why import Reranked

_RERANKED, _RERANKED_OF_OTHERS = 16, 2
_HOPELESS = 0.9  # so far behind the best, a memory is not worth the reranker's time
_READ_CLOSELY = 2  # the reader is several times slower than the reranker
_NO, _YES = -0.8, 0.8  # beyond these, a close reading seldom overturns the reranker
_CLOSE_CALL = 0.6  # further behind the first, a memory is not worth one
_MAYBE = -0.4  # from here, a memory about something else may answer for the owner
_SHOWN = 0.3  # of the best one's rank
_WORTHLESS = 0.005  # a score that only pads an answer
_RELATED = 0.2  # the cosine from which a memory bears on a request
_ALL_WORDS = 0.99  # a memory with so much of the question is an answer, whatever a model thinks
_MENTION = 0.05  # off a memory that may tell of someone else
_DETAILS = 5  # words of a question, from where it is as particular as it gets
_TIE = 0.02  # the most that a memory's own score adds


class Weighing:
    """Have the reranker score `passages`, and the reader those `in_doubt`. Then ask for the `verdict`."""

    def __init__(
        self,
        focused: Focus,
        candidates: Sequence[Candidate],
        rivals: Mapping[str, Set[int]],
        near: Mapping[int, Near],
    ) -> None:
        self._focused, self._near = focused, near
        self._read = Reading(focused, candidates, rivals)
        context = nearness.context(focused, near)
        self.whys = {
            each.record: self._read.why(each)._replace(
                words=self._read.fit[each.record] if focused.weights or focused.asks_for_all else 0,
                meaning=near[each.record].cosine,
                context=context.get(each.record, 0),
            )
            for each in candidates
        }
        self._reranked: Mapping[int, Reranked] = {}
        self._close: Mapping[int, float] = {}
        self._lifts: dict[int, float] = {}
        self._aside = {each.record for each in candidates if self._read.is_aside(each)}
        self._own = self._in_order(self._read.own)
        others = self._in_order(self._read.others)
        # All in a scope was noted for its owner, so "Flight TP 201 leaves at nine" may tell when theirs does.
        is_open = focused.is_about_owner and not focused.query.subjects
        self._bystanders, self._rivals = (others, []) if is_open else ([], others)

    def passages(self) -> dict[int, str]:
        """Rivals' are reworded as the party's, to see whether the question's facts are theirs."""
        focused, possible = self._focused, self._in_order([*self._own, *self._bystanders])
        if not possible or focused.asks_for_all:
            return {}
        least = self._rank(possible[0]) - _HOPELESS
        read = {e.record: rewording.as_written(self._said(e), e, focused) for e in possible[:_RERANKED]}
        for each in self._rivals[:_RERANKED_OF_OTHERS]:
            read[each.record] = rewording.as_about(focused.parties[0].name, self._said(each), each)
        return {record: said for record, said in read.items() if blending.rank(self.whys[record]) >= least}

    def take(self, reranked: Mapping[int, Reranked]) -> None:
        self._reranked = reranked
        for record, each in reranked.items():
            share = blending.chance(each.topic) if each.answers is None else blending.share(each.answers)
            self.whys[record] = self.whys[record]._replace(reranker=share)
        answering = [e for e in self._bystanders if self._quick(e) > _MAYBE and self._read.has_identifiers(e)]
        own = [*self._own, *answering]
        self._lifts = blending.lifts({e.record: reranked[e.record] for e in own if e.record in reranked})
        self._own = self._in_order(own)

    def in_doubt(self) -> list[int]:
        """The best, unless the reranker or their words settle whether there is an answer."""
        best = max((self._quick(each) for each in self._own), default=_NO)
        is_sure = best <= _NO or (best >= _YES and self._own[0].record not in self._aside)
        if is_sure or not self._focused.query.asks_for_fact or self._is_literal(self._own):
            return []
        first, *rest = self._own[:_READ_CLOSELY]
        least = max(_NO, self._quick(first) - _CLOSE_CALL)
        read = [first, *(each for each in rest if self._quick(each) > least)]
        return [each.record for each in read if each.record in self._reranked]

    def take_close_reading(self, answers: Mapping[int, float]) -> None:
        self._close = answers
        for record, lift in blending.close_lifts(answers).items():
            self.whys[record] = self.whys[record]._replace(reader=blending.share(answers[record]))
            self._lifts[record] += lift
        self._own = self._in_order(self._own)

    def tests(self) -> dict[str, list[float]]:
        """What tells whether the best is good enough, and whether the question's facts are someone else's.

        Anyone may have a better answer to "Where does Ann live?", so a rival counts by how much is asked.
        """
        if not self._own:
            return {}
        best, unheard = self._best_signals(self._own), self._read.unheard
        enough = [*best, 1 + max(self._close.values() or map(self._quick, self._own)), unheard]
        if not self._rivals:
            return {"enough": enough}
        asked = min(len(self._focused.weights) / _DETAILS, 1)
        leads = [
            asked * (theirs - ours)
            for theirs, ours in zip(self._best_signals(self._rivals), best, strict=True)
        ]
        return {"enough_among_rivals": enough, "theirs": [*leads, unheard]}

    def standing(self) -> dict[int, list[float]]:
        """For each that may answer, what its score is made of."""
        best = max(map(self._rank, self._own), default=0)
        return {
            e.record: [*self._signals(e), 1 + self._close.get(e.record, self._quick(e)), self._rank(e) - best]
            for e in self._own
        }

    def verdict(self, limit: int, embedder: str, reranker: str, reader: str | None) -> Ranking:
        heads = blending.heads(embedder, reranker if self._reranked else None, reader)
        shown = self._shown(heads)[:limit]
        if not shown:
            is_about_someone = self._focused.parties or self._focused.query.is_personal
            near = [each for each in self._read.about if is_about_someone or self._bears_on_it(each)]
            known = [each.text for each in self._in_order(near)[:KNOWN]]
            return Ranking([], abstention(self._focused, known, self._read.lacking))
        ranked: list[Ranked] = []
        score, standing = 1.0, self.standing()
        for each in shown:  # no score exceeds that of one before it
            why = self.whys[each.record]
            if not self._focused.asks_for_all:
                score = min(score, blending.chance(blending.log_odds(heads["score"], standing[each.record])))
            if ranked and score < _WORTHLESS and self._focused.weights and self._focused.query.asks_for_fact:
                break
            ranked.append(Ranked(each.record, round(score, 4), why.rounded()))
        return Ranking(ranked)

    def _shown(self, heads: blending.Heads) -> list[Candidate]:
        focused = self._focused
        if not self._own:
            return []
        if not focused.weights:  # "What do you know about me?", "Who is Ann?"
            return self._own if focused.parties or focused.query.is_personal else []
        ranks = {each.record: blending.rank(self.whys[each.record]) for each in self._own}
        least = _SHOWN * max(ranks.values())
        close = [e for e in self._own if ranks[e.record] >= least or e is self._own[0] or self._answers(e)]
        if not focused.query.asks_for_fact:
            return [each for each in close if self._bears_on_it(each)]
        is_answer = all(blending.log_odds(heads[test], each) >= 0 for test, each in self.tests().items())
        is_literal = self._is_literal(close)
        if is_literal and not focused.query.wants_account():  # a full answer needs no context
            return [each for each in close if self._bears_on_it(each)]
        return close if is_literal or (is_answer and any(map(self._bears_on_it, close))) else []

    def _bears_on_it(self, candidate: Candidate) -> bool:
        is_related = (self._near[candidate.record].cosine or 0) >= _RELATED
        return is_related or self._read.is_on_topic(candidate) or self._answers(candidate)

    def _is_literal(self, candidates: Iterable[Candidate]) -> bool:
        return any(
            self.whys[e.record].words >= _ALL_WORDS and e.record not in self._aside for e in candidates
        )

    def _answers(self, candidate: Candidate) -> bool:
        return max(self._quick(candidate), self._close.get(candidate.record, -1)) > 0

    def _quick(self, candidate: Candidate) -> float:
        """The reranker's word on whether it answers, and no if it gave none."""
        reranked = self._reranked.get(candidate.record)
        return -1 if reranked is None or reranked.answers is None else reranked.answers

    def _signals(self, candidate: Candidate) -> tuple[float, ...]:
        return blending.signals(self.whys[candidate.record], self._reranked.get(candidate.record))

    def _best_signals(self, candidates: Iterable[Candidate]) -> list[float]:
        return [max(each) for each in zip(*map(self._signals, candidates), strict=True)]

    def _said(self, candidate: Candidate) -> str:
        _, start, end = self._near[candidate.record]
        return candidate.text if len(candidate.text) <= READ_WHOLE else candidate.text[start:end]

    def _rank(self, candidate: Candidate) -> float:
        record = candidate.record
        return (
            blending.rank(self.whys[record]) + self._lifts.get(record, 0) - _MENTION * (record in self._aside)
        )

    def _in_order(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        def place(each: Candidate) -> tuple[int, float, int]:
            why = self.whys[each.record]
            fit = 0 if self._focused.asks_for_all else self._rank(each)
            return len(why.identifiers), fit + _TIE * each.score, each.record

        return sorted(candidates, key=place, reverse=True)
