"""A closure: the records that go, those that are sealed anew, and those that an admin must judge."""

from dataclasses import dataclass, field
from functools import cached_property

from governance.models import UNSCOPED, Content, Document, Memory, SealedRow, Sentence
from governance.queries.closure.person import Person
from governance.queries.closure.target import Target
from governance.rules.names import Matcher
from governance.rules.why import Why
from governance.storage.records import RowT


@dataclass(frozen=True)
class Possible:
    """A record that may belong to the target. To erase it too, put its `id` in `Target.include`."""

    id: str
    kind: str  # memory, document, note or erasure
    text: str
    why: str  # a `Why`

    @property
    def explanation(self) -> str:
        return Why(self.why).sentence


@dataclass
class Closure:
    """Rows are by id, with their text opened."""

    target: Target
    scope: int = UNSCOPED
    person: Person | None = None
    erased: dict[int, SealedRow] = field(default_factory=dict)
    resealed: dict[int, tuple[SealedRow, Content]] = field(default_factory=dict)  # with what is left of each
    documents: dict[int, Document] = field(default_factory=dict)  # erased or redacted
    bystanders: dict[int, Memory] = field(default_factory=dict)  # redacted, or citing such a document
    possible: list[Possible] = field(default_factory=list)
    offered: dict[str, SealedRow] = field(default_factory=dict)  # the rows of `possible`, by uid
    why: dict[str, Why] = field(default_factory=dict)  # by uid, for what is taken though no name stands in it
    offers: dict[str, tuple[SealedRow, Why, str]] = field(default_factory=dict)  # `possible` in the making
    in_own_scope: dict[int, Why] = field(
        default_factory=dict
    )  # documents of a scope that is or may be theirs
    on_a_tick: Matcher | None = None  # finds their clues and their contacts

    @cached_property
    def _ticked(self) -> frozenset[str]:
        return frozenset(self.target.include)

    def is_ticked(self, row: SealedRow) -> bool:
        return row.uid in self._ticked

    def offer(self, row: SealedRow, why: Why, text: str) -> None:
        """A record is listed once, with its strongest reason."""
        order = list(Why)
        if row.uid not in self.offers or order.index(why) < order.index(self.offers[row.uid][1]):
            self.offers[row.uid] = row, why, text

    def erased_of(self, model: type[RowT]) -> list[RowT]:
        return [row for _, row in sorted(self.erased.items()) if isinstance(row, model)]

    @property
    def touched(self) -> list[SealedRow]:
        return [*self.erased.values(), *(row for row, _ in self.resealed.values())]

    @property
    def counts(self) -> dict[str, int]:
        return {
            "memories": len(self.erased_of(Memory)),
            "keys_destroyed": len(self.touched) + 1,  # and the erasure's own
            "sentences_redacted": len(self.erased_of(Sentence)),
            "documents": len(self.documents),
            "bystanders_surviving": len(self.bystanders),
        }

    def erase(self, *rows: SealedRow) -> None:
        for row in rows:
            if not row.is_erased:
                self.erased.setdefault(row.id, row)
                self.resealed.pop(row.id, None)
                self.bystanders.pop(row.id, None)

    def reseal(self, row: SealedRow, left: Content) -> None:
        if row.id not in self.erased and left != row.content:
            self.resealed[row.id] = row, left

    def matcher_for(self, row: SealedRow) -> Matcher | None:
        if self.person is None:
            return None
        return self.on_a_tick if self.is_ticked(row) else self.person.matcher
