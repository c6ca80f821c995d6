"""Memories that are a person's without naming them: they said it, or the scope is their own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from governance.models import UNSCOPED, Document, Erasure, Memory, SealedRow, StatusGroup, Subject
from governance.queries.closure import mentions
from governance.queries.closure.person import Person
from governance.rules import frozen, owners, subjects
from governance.rules.owners import Topic
from governance.rules.why import Why
from governance.storage import index
from governance.storage.terms import Terms

CROWD = 200  # subjects, from which a scope is taken for a shared one unless it says whose it is


class Unnamed(NamedTuple):
    memory: Memory
    why: Why
    sure: bool  # probably theirs, and so taken


@dataclass
class Scope:
    """The scope in which a person was found."""

    person: Person
    tenant_id: int
    memories: list[Memory]  # all, or of a shared scope those that name the person or no subject
    shared: bool
    declared: bool  # a memory gives their name as the owner's

    def unnamed(self) -> Iterator[Unnamed]:
        for memory in self.memories:
            topic, spoke = self._topics[memory.id], _spoke(self.person, memory)
            anothers_words = not spoke and owners.voice(memory.content.speaker)
            if spoke and topic is not Topic.SOMEBODY:
                sure = self._goes_with_the_scope(memory) or (topic is Topic.OWNER and not self._is_anothers)
                yield Unnamed(memory, Why.SPEAKER, sure)
            elif self._is_theirs:
                yield Unnamed(memory, Why.OWN_SCOPE, self._goes_with_the_scope(memory) and not anothers_words)
            elif self._is_anothers or anothers_words:
                continue
            elif topic is Topic.SOMEBODY:
                if not self.shared and self._may_be_a_nickname(memory):
                    yield Unnamed(memory, Why.MAYBE_OWN_SCOPE, False)
            elif topic is Topic.OWNER or not self.shared:
                yield Unnamed(memory, Why.MAYBE_OWN_SCOPE, False)

    def _goes_with_the_scope(self, memory: Memory) -> bool:
        topic, content = self._topics[memory.id], memory.content
        if topic is Topic.NOBODY:
            return self._is_theirs and self.declared and owners.is_impersonal(content.text, content.subjects)
        return self._is_theirs and topic is Topic.OWNER

    def _may_be_a_nickname(self, memory: Memory) -> bool:
        """Its subject was read from one capital word ("Pepe", "Vegetarian"), in no full name here."""
        content = memory.content
        words = frozen.words(content.subjects[0])
        guessed = tuple(content.subjects) == subjects.read_subjects(content.text, content.speaker)
        return guessed and len(words) == 1 and words[0] not in self._in_full_names

    @cached_property
    def _in_full_names(self) -> set[str]:
        named = (frozen.words(name) for memory in self.memories for name in memory.content.subjects)
        return {word for words in named if len(words) > 1 for word in words}

    def documents(self) -> dict[int, Why]:
        if self.shared or self._is_anothers:
            return {}
        ids = mentions.posted_in([Terms(self.tenant_id, Document).everything()], self.person.scope)
        return dict.fromkeys(ids, Why.OWN_SCOPE if self._is_theirs else Why.MAYBE_OWN_SCOPE)

    @cached_property
    def _topics(self) -> dict[int, Topic]:
        return {memory.id: _topic(self.person, memory) for memory in self.memories}

    @cached_property
    def _rivals(self) -> set[str]:
        """Other names that are given as the owner's."""
        return set(filter(self.person.loose.is_someone_else, filter(None, map(_declared, self.memories))))

    @cached_property
    def _is_anothers(self) -> bool:
        """A one-word name may be what they are called, so it takes a full one."""
        return not self.declared and any(len(frozen.words(name)) > 1 for name in self._rivals)

    @cached_property
    def _is_theirs(self) -> bool:
        """It says so, or they told most of it and nobody else told any. One forwarded mail is not enough."""
        told = [memory for memory in self.memories if self._topics[memory.id] is Topic.OWNER]
        spoken = [memory for memory in told if memory.content.speaker]
        speaks = 2 * len(spoken) > len(told) and all(_spoke(self.person, memory) for memory in spoken)
        return not (self.shared or self._rivals or self._is_a_teams(told)) and (self.declared or speaks)

    def _is_a_teams(self, told: list[Memory]) -> bool:
        """Others speak of themselves here, or more is said of named people than of any owner."""
        if any(owners.voice(each.content.speaker) and not _spoke(self.person, each) for each in told):
            return True
        about_others = [each for each in self.memories if self._topics[each.id] is Topic.SOMEBODY]
        return sum(len(each.content.subjects[0].split()) > 1 for each in about_others) > len(told)


def read_scope(person: Person, hinting: Iterable[SealedRow], tenant_id: int) -> Scope:
    here = [row for row in hinting if row.scope == person.scope and not isinstance(row, Erasure)]
    if not any(mentions.names_in(row, person.loose) for row in here):
        return Scope(person, tenant_id, [], shared=True, declared=False)
    rows = {row.id: row for row in person.mentions if isinstance(row, Memory) and row.scope == person.scope}
    declared = any(person.matcher.names(_declared(row) or "") for row in rows.values())
    shared = person.scope == UNSCOPED or (not declared and _is_crowded(tenant_id, person.scope))
    # Where nothing has a scope, there is an owner only if one person uses the installation, and that shows.
    if person.scope != UNSCOPED or declared or any(_spoke(person, row) for row in rows.values()):
        terms = Terms(tenant_id)
        ids = mentions.posted_in([terms.no_subject() if shared else terms.everything()], person.scope)
        rows |= {row.id: row for row in mentions.opened(Memory, ids - rows.keys())}
    return Scope(person, tenant_id, [rows[each] for each in sorted(rows)], shared, declared)


def _is_crowded(tenant_id: int, scope: int) -> bool:
    probe = Terms(tenant_id, Subject).everything(), int(StatusGroup.ACTIVE), scope
    return len(index.newest({probe: CROWD})[probe]) == CROWD


def _declared(row: Memory) -> str | None:
    name = owners.owner_name(row.content.text, row.content.key)
    return name.written if name and not name.is_familiar else None


def _topic(person: Person, row: Memory) -> Topic:
    content = row.content
    own = content.subjects and all(map(person.is_called, content.subjects))
    return Topic.OWNER if own else owners.topic(content.text, content.subjects, content.speaker)


def _spoke(person: Person, row: Memory) -> bool:
    return person.matcher.names(row.content.speaker or "")
