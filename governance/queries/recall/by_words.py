"""A question's words and names, looked up in the index."""

from collections.abc import Collection, Sequence, Set

from governance.models import StatusGroup
from governance.queries import postings
from governance.queries.actors import Actor
from governance.rules import recall as rules
from governance.rules import text
from governance.storage.terms import Terms

_SUBJECT, _RELATED = 100.0, 0.5  # beside a word of the question, in choosing among old records
_FEW = 200  # records; the terms of so many are quicker to read than the rest of a long list


class WordSearch:
    """Reads each word's newest records, and the older ones too wherever an answer may be among them."""

    def __init__(
        self,
        query: rules.Query,
        actor: Actor,
        scope: str | None,
        among: Set[int] | None,
        owner_names: Sequence[str],
        by_meaning: bool,
    ) -> None:
        self._query, self._actor, self._scope, self._among = query, actor, scope, among
        self._by_meaning, self._terms = by_meaning, Terms(actor.tenant.id)
        self._words = {word: self._terms.word(word) for word in query.lookups()}
        subjects = {key: self._terms.subject(key) for key in query.subject_keys()}
        parts = {part: self._terms.subject_part(part) for part in query.name_parts()}
        named = [*subjects.values(), *parts.values()]
        self._read = read = self._postings([*self._words.values(), *named])
        by_word, by_subject, by_part = (
            {key: read.records[term] for key, term in each.items()} for each in (self._words, subjects, parts)
        )
        self._found = rules.Found(by_word, by_subject, by_part, owner_names)
        # Whether every record of whom it is about is known, with all of the question's words that it holds.
        if read.cut_short and among is not None and len(among) <= _FEW:
            read.complete_records(among)
            self.knows_parties = True
        else:
            self.knows_parties = not read.cut_short or self._complete_parties(named)
        if not self.knows_parties:
            asked = set(query.terms())
            weights = {term: 1 if word in asked else _RELATED for word, term in self._words.items()}
            read.deepen(weights | dict.fromkeys(named, _SUBJECT))
        self.focused = rules.focus(query, self._found, by_meaning=by_meaning)

    def include(self, records: Collection[int]) -> None:
        """Those found by meaning may be the party's, from beyond what was kept of its lists."""
        if self.focused.parties and not self.knows_parties:
            self._read.complete_records(records)
            self.focused = rules.focus(self._query, self._found, by_meaning=self._by_meaning)

    def filed_under(self, subjects: Set[str]) -> dict[str, set[int]]:
        terms = {subject: self._terms.subject(subject) for subject in subjects}
        read = self._postings(terms.values())
        return {subject: read.records[term] for subject, term in terms.items()}

    def _postings(self, terms: Collection[int]) -> postings.Postings:
        limits = dict.fromkeys(terms, postings.LIST_LIMIT)
        return postings.read(limits, [StatusGroup.ACTIVE], self._actor, self._scope, self._among)

    def _complete_parties(self, named: list[int]) -> bool:
        """Each of a party's records holds the rarest word of its name, so a short list has them all."""
        read = self._read
        read.complete([*named, *self._words.values()], most=100)
        parties = rules.parties(self._query, self._found, by_meaning=self._by_meaning)
        if any(party.is_owner for party in parties):  # whose memories seldom hold their name
            return False
        for party in parties:
            terms = {self._words[word] for word in text.terms(party.name) if word in self._words}
            if not (whole := terms - read.cut_short):
                return False
            read.complete_records({*min((read.records[term] for term in whole), key=len), *party.filed})
        return bool(parties)
