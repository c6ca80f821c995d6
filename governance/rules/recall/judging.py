"""By words alone: ranking the opened memories, and abstaining when the best of them is no answer."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from governance.rules.recall import owner, relevance, unconfirmed
from governance.rules.recall.focusing import Focus
from governance.rules.recall.question import related
from governance.rules.recall.reading import Candidate, Reading
from governance.rules.recall.why import Why

Code = Literal["unknown_subject", "unknown_predicate", "no_evidence"]

_MENTION = 0.7  # for a memory about someone else that names the party
TIE = 0.02  # the most that a memory's own score adds to its relevance
_LEAST = 0.15  # below this, nothing is an answer
_CONVINCING = 0.8  # from here on, it does not matter what is known of others
_OUTDONE = 1.1  # in between, someone else's memory that fits this much better has the question's facts
_UNHEARD = 0.5  # it gains this much of the share of the question that names things new to the party
_COMPLETE = 0.9  # beside such an answer, context is shown only to say why or how
KNOWN = 5


@dataclass(frozen=True)
class Abstention:
    code: Code
    reason: str
    advice: str  # to an agent
    known: list[str] = field(default_factory=list)  # the texts of the nearest memories, of the subject if any

    @property
    def message(self) -> str:
        return f"{self.reason} {self.advice}"


class Ranked(NamedTuple):
    record: int
    score: float  # from 0 to 1
    why: Why


class Ranking(NamedTuple):
    ranked: list[Ranked]
    abstention: Abstention | None = None


def judge(
    focused: Focus, candidates: Sequence[Candidate], rivals: Mapping[str, Set[int]], limit: int
) -> Ranking:
    read = Reading(focused, candidates, rivals)
    worth = {
        e.record: read.fit[e.record] * (_MENTION if e.record in read.mentions else 1) for e in read.about
    }
    why = {
        e.record: read.why(e).doubting(focused.owner_as) if _is_anothers(e, focused) else read.why(e)
        for e in read.about
    }
    score = {e: worth[e] * (unconfirmed.MOST_SCORE if why[e].unconfirmed else 1) for e in worth}

    def place(each: Candidate) -> tuple[int, float, int]:
        return len(why[each.record].identifiers), score[each.record] + TIE * each.score, each.record

    direct = {each.record for each in read.own if read.is_on_topic(each)}
    best = max((read.fit[record] for record in direct), default=0)
    covered = max((relevance.covered(read.met[record], focused.weights) for record in direct), default=0)
    if best < _LEAST or (max(best, covered) < _CONVINCING and _is_outdone(read, max(worth.values()))):
        known = [each.text for each in sorted(read.about, key=place, reverse=True)[:KNOWN]]
        return Ranking([], abstention(focused, known, read.lacking))
    with_context = focused.filed and (best < _COMPLETE or focused.query.wants_account())
    shown = [e for e in read.own if (worth[e.record] if with_context else e.record in direct)]
    return Ranking(
        [
            Ranked(each.record, round(score[each.record], 4), why[each.record].rounded())
            for each in sorted(shown, key=place, reverse=True)[:limit]
        ]
    )


def _is_anothers(candidate: Candidate, focused: Focus) -> bool:
    """Whether it opens with someone of whom the question does not speak."""
    if not focused.owner_as or "who" in focused.query.words:  # which asks for someone else
        return False
    is_theirs = candidate.is_owners or candidate.record in focused.filed
    whom = owner.another_in(candidate.text, () if is_theirs else candidate.subjects)
    return bool(whom) and whom.union(*map(related, whom)).isdisjoint(focused.query.terms())


def _is_outdone(read: Reading, best: float) -> bool:
    """Whether the question's facts are someone else's. Less will do if it names what the party never had."""
    rival = max((read.fit[each.record] for each in read.others), default=0)
    return rival * (1 + _UNHEARD * read.unheard) > best * _OUTDONE


def abstention(focused: Focus, known: list[str], lacking: Sequence[str]) -> Abstention:
    who = " or ".join(party.name for party in focused.parties)
    if lacking and (known or not who):
        missed = " or ".join(map(focused.query.with_code, lacking))
        return Abstention(
            "unknown_predicate" if who else "no_evidence",
            f"No memory {f'about {who} ' if who else ''}has {missed}.",
            "`known` holds the nearest. Check it, or write the fact once you have it.",
            known,
        )
    if not who:
        return Abstention(
            "no_evidence",
            "No memory answers this.",
            "Name whom it is about, ask in other words, or write the fact once you have it.",
            known,
        )
    if not known:
        return Abstention(
            "unknown_subject",
            f"Nothing is known about {who}.",
            "Check the spelling and the scope, ask without the name, or write a memory with that subject.",
        )
    return Abstention(
        "unknown_predicate",
        f"There are memories about {who}, but none answers this.",
        "`known` holds the nearest. Ask in their words, or write the fact once you have it.",
        known,
    )
