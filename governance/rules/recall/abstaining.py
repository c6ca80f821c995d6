"""With the models: whether the best of a ranking is an answer, and which are shown with what score."""

from collections.abc import Iterable

from governance.rules.recall import blending, unconfirmed
from governance.rules.recall.judging import KNOWN, Ranked, Ranking, abstention
from governance.rules.recall.weighed import Weighed, leading
from governance.rules.recall.weighing import Weighing

_SHOWN = 0.3  # of the best one's rank
_WORTHLESS = 0.005  # a score that only pads an answer
_DETAILS = 5  # words of a question, from where it is as particular as it gets


def verdict(weighing: Weighing, limit: int, embedder: str, reranker: str, reader: str | None) -> Ranking:
    focused = weighing.focused
    heads = blending.heads(embedder, reranker if weighing.was_reranked else None, reader)
    if not (shown := _shown(weighing, heads)):
        is_about_someone = focused.parties or focused.query.is_personal
        near = weighing.in_order(each for each in weighing.about if is_about_someone or each.bears_on_it)
        known = [each.candidate.text for each in near[:KNOWN]]
        return Ranking([], abstention(focused, known, weighing.by_words.lacking))
    ranked: list[Ranked] = []
    score, values = 1.0, standing(weighing)
    for each in shown:  # no score exceeds that of one before it
        if not focused.asks_for_all:
            score = min(score, blending.chance(blending.log_odds(heads["score"], values[each.record])))
        if ranked and score < _WORTHLESS and focused.weights and focused.query.asks_for_fact:
            break
        most = unconfirmed.MOST_SCORE if each.why.unconfirmed else 1
        ranked.append(Ranked(each.record, round(min(score, most), 4), each.why.rounded()))
    return Ranking(sorted(ranked, key=lambda each: -each.score)[:limit])


def standing(weighing: Weighing) -> dict[int, list[float]]:
    """For each that may answer, what its score is made of."""
    best = max((each.rank for each in leading(weighing.own)), default=0)
    return {each.record: [*each.signals, 1 + each.last_word, each.rank - best] for each in weighing.own}


def tests(weighing: Weighing) -> dict[str, list[float]]:
    """What tells whether the best is good enough, and whether the question's facts are someone else's.

    Anyone may have a better answer to "Where does Ann live?", so a rival counts by how much is asked.
    """
    if not (own := weighing.own):
        return {}
    best, unheard = _best_signals(own), weighing.by_words.unheard
    read_closely = [each for each in own if each.close is not None]
    enough = [*best, 1 + max(each.last_word for each in read_closely or own), unheard]
    if not weighing.rivals:
        return {"enough": enough}
    asked = min(len(weighing.focused.weights) / _DETAILS, 1)
    theirs = _best_signals(weighing.rivals)
    leads = [asked * (other - ours) for other, ours in zip(theirs, best, strict=True)]
    return {"enough_among_rivals": enough, "theirs": [*leads, unheard]}


def _shown(weighing: Weighing, heads: blending.Heads) -> list[Weighed]:
    focused, own = weighing.focused, weighing.own
    if not own:
        return []
    if not focused.weights:  # "What do you know about me?", "Who is Ann?"
        return own if focused.parties or focused.query.is_personal else []
    least = _SHOWN * max(blending.rank(each.why) for each in leading(own))
    close = [each for each in own if blending.rank(each.why) >= least or each is own[0] or each.answers]
    bearing = [each for each in close if each.bears_on_it]
    if not focused.query.asks_for_fact:
        return bearing
    if any(each.is_literal for each in close):  # a full answer needs no context, but to say why or how
        return close if focused.query.wants_account() else bearing
    is_answer = all(blending.log_odds(heads[test], each) >= 0 for test, each in tests(weighing).items())
    return close if is_answer and bearing else []


def _best_signals(weighed: Iterable[Weighed]) -> list[float]:
    return [max(each) for each in zip(*(e.signals for e in weighed), strict=True)]
