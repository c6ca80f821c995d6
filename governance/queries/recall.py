"""Answering a question from the active memories that the asker may see, or saying why not."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from governance import clock, inputs, limits
from governance.models import Grounding, Memory, Status, StatusGroup
from governance.queries import access, memories, postings, unseal
from governance.queries.actors import Actor
from governance.rules import recall as rules
from governance.rules.recall import Abstention
from governance.rules.recall.why import Why
from governance.storage.terms import Terms

__all__ = ["Abstention", "Answer", "Hit", "Question", "Why", "recall"]


class Question(inputs.Input):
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
    searched_by: Literal["words", "meaning", "reranker"] = "words"  # each includes those before it
    partial: str | None = None  # says what could not be searched by meaning yet


def recall(actor: Actor, asked: Question) -> Answer:
    now, query = clock.now(), rules.read(asked.query, asked.subjects or ())
    found = _look_up(query, actor, asked.scope)
    focused = rules.focus(query, found)
    rows = access.memories(actor, asked.scope).filter(id__in=rules.shortlist(focused, asked.limit))
    opened = {
        memory.id: memory
        for memory in unseal.memories(row for row in rows if row.status_at(now) == Status.ACTIVE)
    }
    candidates = [_candidate(memory, memories.score(memory, actor, now)) for memory in opened.values()]
    rivals = _filed_under(rules.rival_subjects(focused, candidates), actor, asked.scope)
    verdict = rules.judge(focused, candidates, rivals, max(len(candidates), 1))
    hits = [Hit(opened[record], score, Why(score)) for record, score in verdict.ranked]
    hits.sort(key=lambda hit: hit.memory.grounding == Grounding.UNVERIFIED)
    return Answer(hits[: asked.limit], verdict.abstention)


def _look_up(query: rules.Query, actor: Actor, scope: str | None) -> rules.Found:
    terms = Terms(actor.tenant.id)
    words = {word: terms.word(word) for word in query.lookups()}
    subjects = {key: terms.subject(key) for key in query.subject_keys()}
    parts = {part: terms.subject_part(part) for part in query.name_parts()}
    wanted = [*words.values(), *subjects.values(), *parts.values()]
    read = postings.read(dict.fromkeys(wanted, postings.LIST_LIMIT), [StatusGroup.ACTIVE], actor, scope)
    read.complete([*subjects.values(), *parts.values()])
    read.complete(words.values())
    return rules.Found(
        *({key: read.records[term] for key, term in each.items()} for each in (words, subjects, parts))
    )


def _filed_under(subjects: set[str], actor: Actor, scope: str | None) -> dict[str, set[int]]:
    terms = {subject: Terms(actor.tenant.id).subject(subject) for subject in subjects}
    read = postings.read(
        dict.fromkeys(terms.values(), postings.LIST_LIMIT), [StatusGroup.ACTIVE], actor, scope
    )
    return {subject: read.records[term] for subject, term in terms.items()}


def _candidate(memory: Memory, score: float) -> rules.Candidate:
    content = memory.content
    labels = [label for label in (content.key, content.category, *content.tags) if label]
    return rules.Candidate(memory.id, content.text, labels, content.subjects, score)
