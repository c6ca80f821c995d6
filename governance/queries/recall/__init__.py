"""Answering a question from the active memories that the asker may see, or saying why not."""

from collections.abc import Set
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from governance import clock, inputs, judges, limits
from governance.judges.base import ModelJudge
from governance.models import Grounding, Memory
from governance.queries import access, filters, memories
from governance.queries.actors import Actor
from governance.queries.recall import owner_names, rows
from governance.queries.recall.by_meaning import MeaningSearch
from governance.queries.recall.by_words import WordSearch
from governance.rules import recall as rules
from governance.rules.recall import Abstention, Why, owner

__all__ = ["Abstention", "Answer", "Hit", "Question", "SearchedBy", "Why", "recall"]

SearchedBy = Literal["words", "meaning", "reranker"]  # each includes those before it
_FILTERED = "Only memories that pass the filters were searched: first ask without them."


class Question(filters.Filter):
    query: inputs.QueryText
    limit: Annotated[int, Field(ge=1, le=limits.PAGE)] = 5
    subjects: inputs.Labels | None = None
    scope: inputs.Label | None = None
    rerank: bool = Field(True, description="False skips the reranker: quicker, and less often right.")


class Hit(NamedTuple):
    memory: Memory
    score: float  # how well it answers, from 0 to 1
    why: Why


class Answer(NamedTuple):
    results: list[Hit]
    abstained: Abstention | None
    searched_by: SearchedBy = "words"
    partial: str | None = None  # says what could not be searched by meaning yet


def recall(actor: Actor, asked: Question) -> Answer:
    """Raises `Unavailable` if a model fails: an answer by words alone would differ, unseen."""
    query, judge = rules.read(asked.query, asked.subjects or ()), judges.models()
    if judge and not (query.is_latin or judge.multilingual):
        judge = None
    among = filters.passing(asked, actor, asked.scope)
    answer = (
        _with_meaning(judge, query, actor, asked, among) if judge else _by_words(query, actor, asked, among)
    )
    if (why := answer.abstained) and asked.narrows:
        return answer._replace(abstained=replace(why, advice=f"{why.advice} {_FILTERED}"))
    return answer


def _by_words(query: rules.Query, actor: Actor, asked: Question, among: Set[int] | None) -> Answer:
    called = owner_names.of(actor, asked.scope, None)
    words = WordSearch(query, actor, asked.scope, among, called, by_meaning=False)
    opened = _Opened(rules.shortlist(words.focused, asked.limit), words, actor, asked.scope)
    verdict = rules.judge(words.focused, opened.candidates, opened.rivals, len(opened.candidates))
    return Answer(opened.hits(verdict)[: asked.limit], verdict.abstention)


def _with_meaning(
    judge: ModelJudge, query: rules.Query, actor: Actor, asked: Question, among: Set[int] | None
) -> Answer:
    meaning = MeaningSearch(judge, actor, asked.scope, among)
    called = owner_names.of(actor, asked.scope, meaning.of_main_subject)
    words = WordSearch(query, actor, asked.scope, among, called, by_meaning=True)
    reranks = asked.rerank and query.is_latin
    nearest = meaning.nearest(words.focused, words.knows_parties, asked.limit, reranks)
    words.include(nearest)
    focused = words.focused
    near = meaning.measure(nearest.union(rules.shortlist(focused, asked.limit)))
    opened = _Opened(rules.shortlist_with_meaning(focused, near, asked.limit), words, actor, asked.scope)
    weighing = rules.Weighing(focused, opened.candidates, opened.rivals, near)
    if reranks:
        weighing.consult(judge.rerank, judge.answers if judge.reader else None)
    verdict = rules.verdict(weighing, len(opened.candidates), judge.embedder, judge.reranker, judge.reader)
    partial = f"The models have yet to read {meaning.unread:,} of these memories: only words can find those."
    return Answer(
        opened.hits(verdict)[: asked.limit],
        verdict.abstention,
        "reranker" if reranks else "meaning",
        partial if meaning.unread else None,
    )


class _Opened:
    """The shortlist as it is stored now."""

    def __init__(self, records: list[int], words: WordSearch, actor: Actor, scope: str | None) -> None:
        self._memories, now = rows.readable(records, actor, scope), clock.now()
        shared = (access.scopes(actor, scope) or [])[1:]
        self.candidates = [
            _candidate(each, memories.score(each, actor, now), words.focused, each.scope in shared)
            for each in self._memories.values()
        ]
        self.rivals = words.filed_under(rules.rival_subjects(words.focused, self.candidates))

    def hits(self, verdict: rules.Ranking) -> list[Hit]:
        hits = [Hit(self._memories[record], score, why) for record, score, why in verdict.ranked]
        return sorted(hits, key=lambda hit: hit.memory.grounding == Grounding.UNVERIFIED)


def _candidate(memory: Memory, score: float, focused: rules.Focus, is_shared: bool) -> rules.Candidate:
    content = memory.content
    told = content.text, content.judged_subjects, content.speaker
    labels = [label for label in (content.category, *content.tags) if label]
    return rules.Candidate(
        memory.id,
        content.text,
        labels,
        content.subjects,
        score,
        content.key,
        is_owners=owner.tells_of(*told, focused.owner_names),
        is_anyones=is_shared and owner.leaves_open_who(*told, content.key),
    )
