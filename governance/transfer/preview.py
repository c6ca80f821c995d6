"""A dry run in which every row meets the file's earlier rows, however far back they are.

The pipeline rehearses one batch and forgets it. So the rows that it would have stored go to a scratch
file, and those that a later row repeats, displaces or contradicts are rehearsed again ahead of it.
"""

import os
import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from governance import inputs, limits
from governance.actions.write import ImportedRow, Outcome, Result, Write, write
from governance.errors import Invalid
from governance.models import Status
from governance.proofs import sealing
from governance.queries.actors import Actor
from governance.queries.neighbours import CANDIDATES
from governance.rules import contradiction, names, subjects, text


@dataclass(frozen=True)
class _Terms:
    """What a row has in common with those that could change its verdict."""

    wording: list[int]  # shared with a repeat, in any status
    key: list[int]
    filed_under: list[int]
    looks_for: list[int]
    statement: contradiction.Statement


class Preview:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        # The scratch file holds ciphertext and keyed hashes, under keys that never leave memory.
        self._sealer, self._hasher = sealing.Sealer(os.urandom(32)), sealing.Hasher(os.urandom(32))
        self._scratch = sqlite3.connect("")  # a temporary file without a name
        self._scratch.executescript(
            "PRAGMA journal_mode=OFF;"
            "CREATE TABLE kept (number INTEGER PRIMARY KEY, sealed BLOB);"
            "CREATE TABLE posting (term INTEGER, number INTEGER, PRIMARY KEY (term, number)) WITHOUT ROWID"
        )
        self._kept = 0
        self._terms_of_kept = lru_cache(limits.BATCH)(lambda number: self._terms(self._kept_row(number)))

    def close(self) -> None:
        self._scratch.close()

    def judge(self, imported_rows: Sequence[ImportedRow]) -> list[Result]:
        results: list[Result] = []
        batch: list[tuple[ImportedRow, _Terms]] = []
        company: set[int] = set()
        for imported in imported_rows:
            terms = self._terms(imported)
            more = self._company(terms) - company
            if len(company) + len(more) + len(batch) >= limits.BATCH:
                results += self._rehearse(company, batch)
                batch, company, more = [], set(), self._company(terms)
            batch.append((imported, terms))
            company |= more
        return results + self._rehearse(company, batch)

    def _rehearse(self, company: set[int], batch: list[tuple[ImportedRow, _Terms]]) -> list[Result]:
        earlier = {number: self._kept_row(number) for number in sorted(company)}
        imported_rows = [*earlier.values(), *(imported for imported, _ in batch)]
        results = write(imported_rows, actor=self._actor, rehearse=True)
        stored = [each.memory if each.outcome != Outcome.DUPLICATE else None for each in results]
        displaced = {uid for memory in stored if memory for uid in memory.supersedes}
        for (number, imported), memory in zip(earlier.items(), stored, strict=False):
            if memory and memory.uid in displaced:
                self._keep(number, replace(imported, status=Status.SUPERSEDED), self._terms_of_kept(number))
        for (imported, terms), memory in zip(batch, stored[len(earlier) :], strict=True):
            if memory:
                self._kept += 1
                status = Status.SUPERSEDED if memory.uid in displaced else memory.status
                self._keep(self._kept, replace(imported, status=status), terms)
        return results[len(earlier) :]

    def _company(self, terms: _Terms) -> set[int]:
        found = set(self._newest(terms.wording + terms.key))
        for number in set(self._newest(terms.looks_for)) - found:
            if contradiction.clash(terms.statement, self._terms_of_kept(number).statement):
                found.add(number)
        return set(sorted(found, reverse=True)[: limits.BATCH - 1])

    def _newest(self, terms: list[int]) -> Iterator[int]:
        query = "SELECT number FROM posting WHERE term = ? ORDER BY number DESC LIMIT ?"
        return (number for term in terms for (number,) in self._scratch.execute(query, [term, CANDIDATES]))

    def _keep(self, number: int, imported: ImportedRow, terms: _Terms) -> None:
        sealed = self._sealer.seal(pickle.dumps(imported), str(number))
        self._scratch.execute("REPLACE INTO kept VALUES (?, ?)", [number, sealed])
        posted, while_active = terms.wording, terms.key + terms.filed_under
        if imported.status == Status.ACTIVE:
            posted, while_active = posted + while_active, []
        self._scratch.executemany("REPLACE INTO posting VALUES (?, ?)", [(term, number) for term in posted])
        self._scratch.executemany(
            "DELETE FROM posting WHERE term = ? AND number = ?", [(term, number) for term in while_active]
        )

    def _kept_row(self, number: int) -> ImportedRow:
        [(sealed,)] = self._scratch.execute("SELECT sealed FROM kept WHERE number = ?", [number])
        imported: ImportedRow = pickle.loads(self._sealer.open(sealed, str(number)))  # noqa: S301  (only ours opens)
        return imported

    def _terms(self, imported: ImportedRow) -> _Terms:
        try:
            row = inputs.parse(Write, imported.fields)
        except Invalid:  # the pipeline will say why
            return _Terms([], [], [], [], contradiction.read(""))

        def term(*parts: object) -> int:
            return self._hasher.number(repr((row.scope, row.audience, *parts)))

        in_text = subjects.read_subjects(row.text, row.speaker)
        about = sorted({names.key(name) for name in row.subjects or in_text})
        canonical, key = text.canonical(row.text), text.normalise(row.key or "")
        wording = [term("row", imported.import_id)]
        if key:
            wording.append(term("text under key", canonical, key))
        if about or not key:
            wording.append(term("text about", canonical, about))
        if not key and about == sorted(map(names.key, in_text)):  # a repeat need not share its capitals
            wording.append(term("text", canonical))
        if row.date and not key:  # however many days have this text
            wording.append(term("text on a day", canonical, about, row.date))
        statement = contradiction.read(row.text, row.subjects or in_text, row.speaker)
        return _Terms(
            wording,
            [term("key", key)] if key else [],
            [term("anchor", anchor) for anchor in statement.filed_under],
            [term("anchor", anchor) for anchor in statement.looks_for],
            statement,
        )
