"""The keyed hashes by which the index knows a record."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from governance.models import Memory, MemoryContent, SealedRow, Subject
from governance.proofs.sealing import Hasher
from governance.rules import contradiction, names, owners, phones, spellings, subjects, text
from governance.storage import tenants

# Where this differs from what an index was built with, the next start builds it anew.
VERSION = (
    f"5 text={text.TERMS_VERSION} names={spellings.VERSION} contradiction={contradiction.VERSION} "
    f"sentences={version('sentencex')}"  # some terms are of a memory's sentences
)

_DAY_SPANS = (32**3, 32**2, 32, 1)  # a date is posted under one of each, so that any period is few terms

_common_term = lru_cache(16_384)(Hasher.number)  # most words of a text were in an earlier one


class Terms:
    """Terms of one tenant and one table, so that a look-up never meets another's."""

    def __init__(self, tenant_id: int, model: type[SealedRow] = Memory) -> None:
        self._hasher = tenants.hasher("index", tenant_id)
        self._table = model._meta.model_name

    def _term(self, kind: str, value: str) -> int:
        return self._hasher.number(f"{self._table}\0{kind}\0{value}")

    def everything(self) -> int:
        return _common_term(self._hasher, f"{self._table}\0all\0")

    def word(self, term: str) -> int:
        return _common_term(self._hasher, f"{self._table}\0word\0{term}")

    def aside(self, term: str) -> int:
        """A word that only erasure looks for."""
        return self._term("aside", term)

    def sound(self, consonants: str) -> int:
        """Of a word that reads otherwise in Latin letters."""
        return _common_term(self._hasher, f"{self._table}\0sound\0{consonants}")

    def phone(self, ending: str) -> int:
        return self._term("phone", ending)

    def no_subject(self) -> int:
        return _common_term(self._hasher, f"{self._table}\0no subject\0")

    def owner_name(self) -> int:
        """Of the memories that say what their scope's owner is called."""
        return _common_term(self._hasher, f"{self._table}\0owner name\0")

    def introduction(self) -> int:
        """Of the memories that say what someone is to their scope's owner."""
        return _common_term(self._hasher, f"{self._table}\0introduction\0")

    def scopes_under(self, path: str) -> int:
        """Of the memories whose scope starts with `path`, which ends in a slash."""
        return self._term("scopes under", path)

    def key(self, key: str) -> int:
        return self._term("key", text.normalise(key))

    def subject(self, name: str) -> int:
        return self._term("subject", names.key(name))

    def subject_part(self, word: str) -> int:
        return self._term("subject part", word)

    def anchor(self, anchor: str) -> int:
        return self._term("anchor", anchor)

    def labels(self, tags: Iterable[str], category: str | None, metadata: Mapping[str, Any]) -> set[int]:
        """What filters look for. Tags and categories match as keys do, and metadata exactly."""
        found = {self._term("tag", text.normalise(tag)) for tag in tags}
        found.update(self._term("metadata", _one_spelling(pair)) for pair in metadata.items())
        return found | {self._term("category", text.normalise(category))} if category else found

    def dated(self) -> int:
        return self._term("dated", "")

    def on_day(self, day: date) -> list[int]:
        return [self.dated(), *(self._span(size, day.toordinal()) for size in _DAY_SPANS)]

    def days(self, first: date, last: date) -> list[int]:
        """A date in this period is posted under exactly one of these."""
        found, at, end = [], first.toordinal(), last.toordinal() + 1
        while at < end:
            size = next(size for size in _DAY_SPANS if at % size == 0 and at + size <= end)
            found.append(self._span(size, at))
            at += size
        return found

    def _span(self, size: int, day: int) -> int:
        return _common_term(self._hasher, f"{self._table}\0days\0{size}\0{day // size}")

    def imported(self, content: MemoryContent) -> list[int]:
        return (
            self._and_on_its_day([self._term("import", content.import_id)], content)
            if content.import_id
            else []
        )

    def _and_on_its_day(self, terms: list[int], content: MemoryContent) -> list[int]:
        """One text may be stored for any number of days, and a look-up reads only the newest under a term."""
        if not content.date or content.key:
            return terms
        return terms + [self._term("day", f"{term}\0{content.date}") for term in terms]

    def claim(self, memory: Memory) -> int:
        """The text within its audience and scope, under whatever key."""
        return self._term(
            "claim", f"{memory.audience}\0{memory.scope}\0{text.canonical(memory.content.text)}"
        )

    def same_text(
        self, content: MemoryContent, subjects_were_read: bool = False
    ) -> tuple[list[int], list[int]]:
        """The terms that a duplicate shares, and those that the same text under any key does."""
        canonical, about = text.canonical(content.text), []
        keys = sorted(map(names.key, content.subjects))
        if keys or not content.key:
            about.append(self._term("subject text", "\1".join([*keys, canonical])))
        if content.key:
            keyed = [self._term("keyed text", f"{text.normalise(content.key)}\0{canonical}")]
            return keyed, keyed + about
        # Who a text is about is read from its capitals, which a duplicate need not share.
        if subjects_were_read or sorted(map(names.key, content.judged_subjects)) == sorted(
            map(names.key, subjects.read_subjects(content.text, content.speaker))
        ):
            about.append(self._term("plain text", f"{names.key(content.speaker or '')}\0{canonical}"))
        about = self._and_on_its_day(about, content)
        return about, about


def _one_spelling(value: Any) -> str:
    """JSON in which equal values are equal text: 2.0 is 2, and an object's order does not count."""

    def number(written: str) -> float:
        return int(read) if (read := float(written)).is_integer() else read

    return json.dumps(json.loads(json.dumps(value), parse_float=number), sort_keys=True)


def of(row: SealedRow, same_text: list[int] | None = None) -> set[int]:
    """`same_text` spares a caller that has those terms of a memory from working them out again."""
    terms = Terms(row.tenant_id, type(row))
    searched = {term for _, piece in row.content.texts("searched") for term in text.filed_terms(piece)}
    readings = [reading for _, piece in row.content.texts() for reading, _ in spellings.decodings(piece)]
    aside = {term for reading in readings for term in text.erasure_terms(reading)}
    found = {terms.everything(), *map(terms.word, searched), *map(terms.aside, aside - searched)}
    for reading in readings:
        found.update(map(terms.sound, spellings.filed_sounds(reading)))
        found.update(terms.phone(number.ending) for number in phones.numbers(reading))
    if isinstance(row, Subject):
        found.add(terms.subject(row.content.name))
    if isinstance(row, Memory):
        content = row.content
        found.update(same_text or terms.same_text(content)[1], map(terms.anchor, row.statement.filed_under))
        for subject in content.subjects:
            found.add(terms.subject(subject))
            if " " in names.key(subject):
                found.update(map(terms.subject_part, names.parts(subject)))
        if owners.names_no_subject(content.subjects):
            found.add(terms.no_subject())
        if not owners.voice(content.speaker) and owners.owner_name(content.text, content.key):
            found.add(terms.owner_name())
        if owners.introduces(content.text, content.judged_subjects):
            found.add(terms.introduction())
        scope = content.scope or ""
        found.update(terms.scopes_under(scope[: at + 1]) for at, sign in enumerate(scope) if sign == "/")
        if content.key:
            found.add(terms.key(content.key))
        found.update(terms.imported(content), terms.labels(content.tags, content.category, content.metadata))
        if content.date:
            found.update(terms.on_day(date.fromisoformat(content.date)))
    return found
