"""Open reviews that ask the same question: one source, the same reasons, and the same party contested.

None of that needs a key or a subject, and it spans scopes. Within a group, wording tells kinds apart.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from django.db.models import QuerySet

from governance.models import Finding, Memory, Review, Source
from governance.queries import paging, queue, reviews, unseal
from governance.queries.actors import Actor
from governance.queries.paging import Page
from governance.queries.reviews import Case
from governance.rules import text
from governance.storage import opened, records

_GROUPS = 20
_NEARBY = 200  # of a source's open reviews, each way
_WORDINGS, _READ_FOR_WORDINGS, _OPENING_WORDS = 6, 200, 6


class Likeness(NamedTuple):
    """As `QueueFilter` names it."""

    source: str
    only: str
    against: str

    @classmethod
    def of(cls, source: str, codes: set[str], contested: set[bool]) -> "Likeness":
        """`contested` says of each memory that a finding names whether it is the source's own."""
        against = queue.OTHERS if False in contested else queue.OWN if contested else ""
        return cls(source, ",".join(sorted(codes)), against)

    @property
    def codes(self) -> list[str]:
        return self.only.split(",")

    @property
    def wanted(self) -> queue.QueueFilter:
        return queue.QueueFilter(source=self.source, only=self.only, against=self.against)


@dataclass(frozen=True)
class Group:
    likeness: Likeness
    size: int
    samples: list[Case]  # the oldest, one from the middle, and the newest


def groups(wanted: queue.QueueFilter, *, actor: Actor, cursor: str | None = None) -> Page[Group]:
    """Those of two or more, the largest first."""
    members: defaultdict[Likeness, list[int]] = defaultdict(list)
    findings = Finding.objects.filter(review__in=queue.matching(wanted, actor=actor))
    for review, likeness in sorted(_likenesses(findings, actor).items()):
        members[likeness].append(review)
    ranked = sorted((each for each in members.items() if len(each[1]) > 1), key=lambda each: -len(each[1]))
    start = max(paging.numbers_in(cursor, 1)[0], 0) if cursor else 0
    shown = ranked[start : start + _GROUPS]
    picked = [sorted({ids[0], ids[len(ids) // 2], ids[-1]}) for _, ids in shown]
    rows = Review.objects.filter(id__in=[review for ids in picked for review in ids])
    cases = {case.review.id: case for case in reviews.cases(rows, actor=actor)}
    found = [
        Group(likeness, len(ids), [cases[review] for review in samples])
        for (likeness, ids), samples in zip(shown, picked, strict=True)
    ]
    return Page(found, paging.cursor_of(start + _GROUPS) if len(ranked) > start + _GROUPS else None)


def shared_by(case: Case, *, actor: Actor) -> Likeness | None:
    """An open review's likeness, if another near it has it too: a lone one must not cost a whole search."""
    held = case.memory
    unseal.attach(case.findings, "other", Memory)
    contested = {each.other.source_id == held.source_id for each in case.findings if each.other}
    likeness = Likeness.of(held.source.name, {each.code for each in case.findings}, contested)
    theirs = queue.matching(queue.QueueFilter(), actor=actor).filter(source=held.source_id).values("id")
    later = theirs.filter(id__gt=case.review.id).order_by("id")
    earlier = theirs.filter(id__lt=case.review.id).order_by("-id")
    alike = queue.matching(replace(likeness.wanted, source=""), actor=actor)
    return (
        likeness if any(alike.filter(id__in=side[:_NEARBY]).exists() for side in (later, earlier)) else None
    )


def wordings(wanted: queue.QueueFilter, *, actor: Actor) -> dict[str, int]:
    """Words that split the matching writes into kinds, such as "moved" and "prefers", with their counts."""
    held = queue.matching(wanted, actor=actor).order_by("id").values_list("memory", flat=True)
    with opened.not_shown():
        sample = records.unseal(Memory.objects.filter(id__in=list(held[:_READ_FOR_WORDINGS])))
    openings = [_opening(memory.content.text) for memory in sample]
    spelling = {term: word for opening in openings for term, word in opening.items()}
    everywhere = {term for term in spelling if all(term in opening for opening in openings)}
    found: dict[str, int] = {}
    while len(found) < _WORDINGS:
        counts = Counter(term for opening in openings for term in opening if term not in everywhere)
        term, count = next(iter(counts.most_common(1)), ("", 0))  # of equals, the earliest word
        if count < 2:
            break
        narrowed = replace(wanted, q=f"{wanted.q} {spelling[term]}")
        found[spelling[term]] = queue.matching(narrowed, actor=actor).count()
        openings = [opening for opening in openings if term not in opening]
    return found


def _opening(said: str) -> dict[str, str]:
    """The ordinary words that a text starts with, by their term. Names and figures are what varies."""
    words = [word for word in text.words(said[:200])[:_OPENING_WORDS] if word.isalpha()]
    return {term: word for word in words if text.is_ordinary(word) for term in text.terms(word)}


def _likenesses(findings: QuerySet[Finding], actor: Actor) -> dict[int, Likeness]:
    names = dict(Source.objects.filter(tenant=actor.tenant).values_list("id", "name"))
    facts: dict[int, tuple[str, set[str], set[bool]]] = {}
    for review, source, code, others_source in findings.values_list(
        "review", "source", "code", "other__source"
    ):
        _, codes, contested = facts.setdefault(review, (names[source], set(), set()))
        codes.add(code)
        if others_source:
            contested.add(others_source == source)
    return {review: Likeness.of(*each) for review, each in facts.items()}
