"""With the models: one ranking of words and meaning, then the reranker, and a close reading if in doubt."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set

from governance.rules.recall import blending, nearness, rewording, unconfirmed, variety
from governance.rules.recall.focusing import Focus
from governance.rules.recall.judging import TIE
from governance.rules.recall.nearness import READ_WHOLE
from governance.rules.recall.reading import Candidate, Reading
from governance.rules.recall.weighed import Weighed, leading
from governance.rules.recall.why import Near, Reranked

_RERANKED, _RERANKED_OF_OTHERS = 16, 2
_HOPELESS = 0.9  # so far behind the best, a memory is not worth the reranker's time
_READ_CLOSELY = 2  # the reader is several times slower than the reranker
_NO, _YES = -0.8, 0.8  # beyond these, a close reading seldom overturns the reranker
_CLOSE_CALL = 0.6  # further behind the first, a memory is not worth one
_OTHER_WORDS, _CLOSE_CONTEST = 0.5, 0.3  # behind the first: at least by words, and at most by the reranker
_MAYBE = -0.4  # from here, a memory about something else may answer for the owner

# Each takes the question and passages.
Reranker = Callable[[str, Sequence[str]], list[Reranked]]
Reader = Callable[[str, Sequence[str]], list[float]]


class Weighing:
    """`own` may answer, and `rivals` are other people's. Both are kept in order, best first."""

    def __init__(
        self,
        focused: Focus,
        candidates: Sequence[Candidate],
        rivals: Mapping[str, Set[int]],
        near: Mapping[int, Near],
    ) -> None:
        self.focused, self.by_words = focused, Reading(focused, candidates, rivals)
        self._near, self._details = near, unconfirmed.Details(focused)
        context = nearness.context(focused, near)
        weighed = {e.record: self._weigh(e, near[e.record], context.get(e.record, 0)) for e in candidates}
        self.about = [weighed[each.record] for each in self.by_words.about]
        self.own = self.in_order(weighed[each.record] for each in self.by_words.own)
        others = self.in_order(weighed[each.record] for each in self.by_words.others)
        # All in a scope was noted for its owner, so "Flight TP 201 leaves at nine" may tell when theirs does.
        is_open = focused.is_about_owner and not focused.query.subjects
        self._bystanders, self.rivals = (others, []) if is_open else ([], others)
        self.was_reranked = False

    def passages(self) -> dict[Weighed, str]:
        """Rivals' are reworded as the party's, to see whether the question's facts are theirs."""
        focused, possible = self.focused, self.in_order([*self.own, *self._bystanders])
        if not possible or focused.asks_for_all:
            return {}
        least = leading(possible)[0].rank - _HOPELESS
        hopeful = [each.record for each in possible if blending.rank(each.why) >= least]
        chosen = variety.varied(hopeful, {e.record: self._near[e.record] for e in possible}, _RERANKED)
        read = {e: rewording.as_written(e.said, e.candidate, focused) for e in possible if e.record in chosen}
        for each in self.rivals[:_RERANKED_OF_OTHERS]:
            if blending.rank(each.why) >= least:
                read[each] = rewording.as_about(focused.parties[0].name, each.said, each.candidate)
        return read

    def consult(self, reranker: Reranker, reader: Reader | None) -> None:
        question = self.focused.query.written
        if not (passages := self.passages()):
            return
        self._take_reranked(zip(passages, reranker(question, list(passages.values())), strict=True))
        if not reader:
            return
        contest = self._contested()
        if best := contest or self._in_doubt():
            self._take_close_reading(best, reader(question, [passages[each] for each in best]))
        if contest:
            self._level(*contest)

    def in_order(self, weighed: Iterable[Weighed]) -> list[Weighed]:
        def place(each: Weighed) -> tuple[int, float, int]:
            fit = 0 if self.focused.asks_for_all else each.rank
            return len(each.why.identifiers), fit + TIE * each.candidate.score, each.record

        return sorted(weighed, key=place, reverse=True)

    def _weigh(self, candidate: Candidate, near: Near, context: float) -> Weighed:
        read, text = self.by_words, candidate.text
        words = read.fit[candidate.record] if self.focused.weights or self.focused.asks_for_all else 0
        said = text if len(text) <= READ_WHOLE else text[near.start : near.end]
        missed = self._details.unconfirmed(said, read.met[candidate.record])
        why = read.why(candidate)
        why = why._replace(
            words=words, meaning=near.cosine, context=context, unconfirmed=(*why.unconfirmed, *missed)
        )
        return Weighed(candidate, why, said, read.is_aside(candidate), read.is_on_topic(candidate))

    def _take_reranked(self, found: Iterable[tuple[Weighed, Reranked]]) -> None:
        for each, said in found:
            share = blending.chance(said.topic) if said.answers is None else blending.share(said.answers)
            each.reranked, each.why = said, each.why._replace(reranker=share)
        self.own += [
            e for e in self._bystanders if e.quick > _MAYBE and self.by_words.has_identifiers(e.candidate)
        ]
        read = {each: each.reranked for each in self.own if each.reranked}
        for each, lift in zip(read, blending.lifts(list(read.values())), strict=True):
            each.lift = lift
        self.own, self.was_reranked = self.in_order(self.own), True

    def _in_doubt(self) -> list[Weighed]:
        """The best, unless the reranker or their words settle whether there is an answer."""
        best = max((each.quick for each in self.own), default=_NO)
        is_sure = best <= _NO or (best >= _YES and not self.own[0].is_aside)
        if is_sure or not self.focused.query.asks_for_fact or any(each.is_literal for each in self.own):
            return []
        first, *rest = self.own[:_READ_CLOSELY]
        least = max(_NO, first.quick - _CLOSE_CALL)
        return [each for each in (first, *(e for e in rest if e.quick > least)) if each.reranked]

    def _contested(self) -> list[Weighed]:
        """The first, if it may lead by the question's words alone, and the best answer in other words."""
        if not (self.own and self.focused.query.asks_for_fact):
            return []
        first = self.own[0]
        least = max(_NO, first.quick - _CLOSE_CONTEST)
        behind = [
            each for each in self.own[_READ_CLOSELY:] if first.why.words - each.why.words >= _OTHER_WORDS
        ]
        other = max((each for each in behind if each.quick > least), key=lambda e: e.quick, default=None)
        return [first, other] if other and first.reranked and first.quick < _YES else []

    def _level(self, first: Weighed, other: Weighed) -> None:
        """If it answers, the two readings alone decide between them."""
        if other.last_word > 0:
            other.lift += max(blending.rank(first.why) - blending.rank(other.why), 0)
            self.own = self.in_order(self.own)

    def _take_close_reading(self, read: Sequence[Weighed], answers: Sequence[float]) -> None:
        for each, said, lift in zip(read, answers, blending.close_lifts(answers), strict=True):
            each.close, each.why = said, each.why._replace(reader=blending.share(said))
            each.lift += lift
        self.own = self.in_order(self.own)
