"""Rules that settle held writes: what they may match, when one is worth suggesting, and when it must stop."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

from governance.rules.text import normalise

FEWEST_DECISIONS = 20
LEAST_AGREEMENT = 0.95
WATCHED_RATE = 0.5  # the share of a rule's verdicts that is checked after one was found wrong
_WATCHED_FOR = 10  # checks
_STOPS = ((3, 5), (5, 20))  # so many wrong among so many of its latest checks
CHECKS_WEIGHED = 20
_Z = 1.96

# What a rule may settle, by the code of the hold. A code that is not here always waits for a person.
REASON_OF = {
    "key_conflict": "key_conflict",
    "contradiction": "contradiction",
    "model_contradiction": "contradiction",
    "model_paraphrase": "model_paraphrase",
    "model_unsupported": "unsupported",
    "asserts_more_than_evidence": "unsupported",
    "unknown_subject": "unsupported",
    "relation_transposed": "unsupported",
    "numeral_invented": "unsupported",
    "polarity_changed": "unsupported",
    "not_asserted": "unsupported",
}
CONFLICTS = frozenset({"key_conflict", "contradiction"})
_LEARNT_LABELS = ("category", "kind", "key")
_WHOSE = {"own": "one of its own memories", "others": "another source's memory", "any": "a memory"}
_BECAUSE = {
    "contradiction": "it contradicts {}",
    "key_conflict": "its key is held by {}",
    "model_paraphrase": "a model, not a rule, found it in its evidence",
    "unsupported": "its evidence does not bear it out",
}
_LABELLED = {
    "category": "in the category",
    "kind": "of the kind",
    "key": "under the key",
    "key_prefix": "under a key that starts with",
}
_OPPOSED = {"new": "keep the new", "old": "keep the old", "both": "keep both"}
_UNOPPOSED = {"new": "accept it", "old": "reject it"}


@dataclass(frozen=True)
class Hold:
    """A held write as a rule sees it, the same in the pipeline and in a backtest."""

    source: str
    reasons: frozenset[str]
    against: str  # whose memories oppose it: own, others, or "" for none
    labels: Mapping[str, str]  # its category, kind and key, normalised
    guarded: bool  # a memory that opposes it is one that no rule replaces

    def meaning(self, choice: str) -> str:
        """With nothing against a write, there is only letting it in and keeping it out."""
        return choice if self.against else {"both": "new", "neither": "old"}.get(choice, choice)


@dataclass(frozen=True)
class Terms:
    """All that a rule says."""

    source: str
    reasons: frozenset[str]
    against: str
    choice: str
    label: str = ""
    value: str = ""  # blank, if an erasure took it: then the rule matches nothing

    def covers(self, hold: Hold) -> bool:
        return (
            hold.source == self.source
            and hold.reasons <= self.reasons
            and self.against in ("any", hold.against)
            and self._has_label(hold)
        )

    def settles(self, hold: Hold) -> bool:
        return self.covers(hold) and not (hold.guarded and self.choice == "new")

    def _has_label(self, hold: Hold) -> bool:
        if not (self.label and self.value):
            return not self.label
        if self.label == "key_prefix":
            return hold.labels.get("key", "").startswith(self.value)
        return hold.labels.get(self.label) == self.value

    @property
    def sentence(self) -> str:
        value = f"“{self.value}”" if self.value else "(erased)"
        label = f" {_LABELLED[self.label]} {value}" if self.label else ""
        causes = " or ".join(_BECAUSE[each].format(_WHOSE[self.against]) for each in sorted(self.reasons))
        then = (_OPPOSED if self.reasons & CONFLICTS else _UNOPPOSED)[self.choice]
        return f"When a write from {self.source}{label} is held only because {causes}, {then}."


class Decided(NamedTuple):
    """A person's decision."""

    hold: Hold
    choice: str

    def agrees(self, terms: Terms) -> bool:
        return self.hold.meaning(self.choice) == self.hold.meaning(terms.choice)


def reasons_of(codes: Iterable[str]) -> frozenset[str] | None:
    """None if any of them is for a person alone."""
    found = [REASON_OF.get(code, "") for code in codes]
    return frozenset(found) if found and all(found) else None


def labels_of(**given: str | None) -> dict[str, str]:
    return {name: normal for name, value in given.items() if (normal := normalise(value or ""))}


def worth_suggesting(decisions: Iterable[Decided]) -> Iterator[Terms]:
    """For each source and reason, one rule if all its writes are decided alike, else one for each label."""
    groups = defaultdict(list)
    for each in decisions:
        groups[each.hold.source, each.hold.reasons, each.hold.against].append(each)
    for (source, reasons, against), group in groups.items():
        draft = Terms(source, reasons, against or "any", "")
        parts = _by_label(group)
        whole = _agreed(draft, group)
        if whole and not any(_is_an_exception(whole, part) for part in parts.values()):
            # No wider than its evidence: a label that every one of them had is part of the rule.
            shared = next((name for name, part in parts.items() if len(part) == len(group)), ("", ""))
            yield replace(whole, label=shared[0], value=shared[1])
            continue
        taken: set[int] = set()
        for (label, value), part in parts.items():
            terms = _agreed(replace(draft, label=label, value=value), part)
            if terms and sum(id(each) not in taken for each in part) >= FEWEST_DECISIONS:
                taken.update(map(id, part))
                yield terms


def _by_label(group: Sequence[Decided]) -> dict[tuple[str, str], list[Decided]]:
    parts = defaultdict(list)
    for label in _LEARNT_LABELS:
        for each in group:
            if value := each.hold.labels.get(label):
                parts[label, value].append(each)
    return parts


def _agreed(draft: Terms, group: Sequence[Decided]) -> Terms | None:
    [(choice, _)] = Counter(each.hold.meaning(each.choice) for each in group).most_common(1)
    terms = replace(draft, choice=choice)
    agreeing = [each.agrees(terms) for each in group if terms.settles(each.hold)]
    enough = len(agreeing) >= FEWEST_DECISIONS and sum(agreeing) / len(agreeing) >= LEAST_AGREEMENT
    return terms if enough and choice in _OPPOSED else None


def _is_an_exception(terms: Terms, part: Sequence[Decided]) -> bool:
    """A small category that people decide otherwise would vanish in the agreement of the rest."""
    agreeing = [each.agrees(terms) for each in part if terms.settles(each.hold)]
    wrong = agreeing.count(False)
    return wrong > 1 and ErrorRate(len(agreeing), wrong).low > 1 - LEAST_AGREEMENT


def is_watched(wrong: Sequence[bool]) -> bool:
    """`wrong` has a rule's spot checks, the latest first."""
    return any(wrong[:_WATCHED_FOR])


def must_stop(wrong: Sequence[bool]) -> bool:
    """One or two may be the checker's own slips."""
    return any(sum(wrong[:latest]) >= most for most, latest in _STOPS)


class ErrorRate(NamedTuple):
    """With its 95% Wilson interval, which stays true to a small sample and to a rate near zero."""

    checked: int
    wrong: int

    @property
    def rate(self) -> float | None:
        return self.wrong / self.checked if self.checked else None

    @property
    def low(self) -> float:
        return self._bound(-1) if self.wrong else 0.0

    @property
    def high(self) -> float:
        return self._bound(1) if self.wrong < self.checked else 1.0

    def _bound(self, side: int) -> float:
        spread = _Z * sqrt(self.wrong * (self.checked - self.wrong) / self.checked + _Z**2 / 4)
        return (self.wrong + _Z**2 / 2 + side * spread) / (self.checked + _Z**2)
