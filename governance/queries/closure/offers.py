"""What only may be the person's. It goes if an admin ticks it, and is never passed over in silence."""

import re
from collections.abc import Iterable

from governance.errors import Invalid
from governance.models import UNSCOPED, Document, Erasure, Memory, Note, SealedRow, Sentence
from governance.queries import unseal
from governance.queries.closure import mentions
from governance.queries.closure.person import Person
from governance.queries.closure.result import Closure, Possible
from governance.rules import phones
from governance.rules.names import Contacts
from governance.rules.why import Why

_OFFERED = (Memory, Document, Sentence, Note, Erasure)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")


def with_clues(person: Person, named: Iterable[SealedRow], tenant_id: int) -> list[SealedRow]:
    """In their scope, those with any clue. Among the shared records, a part of the name is too little."""
    rows = {row.id: row for row in named if row.scope in (person.scope, UNSCOPED)}
    rows |= {
        row.id: row for row in mentions.near(tenant_id, person.loose, person.scope) if row.id not in rows
    }
    if person.scope != UNSCOPED:
        shared = mentions.strongly_hinting(tenant_id, person.loose, UNSCOPED)
        rows |= {row.id: row for row in shared if row.id not in rows}
    return [row for row in rows.values() if isinstance(row, _OFFERED)]


def contacts_in(memories: Iterable[Memory]) -> list[str]:
    """Their phone numbers and mail addresses. Any of them may be somebody else's, such as their doctor's."""
    texts = [piece for row in memories for _, piece in row.content.texts("searched", "noted")]
    return sorted({each for text in texts for each in (*phones.plain_numbers(text), *_ADDRESS.findall(text))})


def with_contacts(contacts: list[str], scope: int, tenant_id: int) -> list[SealedRow]:
    rows = mentions.matching(tenant_id, Contacts(contacts), scope) if contacts else []
    return [row for row in rows if isinstance(row, _OFFERED)]


def attach_documents(rows: Iterable[SealedRow]) -> None:
    unseal.attach([row for row in rows if isinstance(row, Sentence)], "document", Document)


def offered_as(row: SealedRow) -> SealedRow:
    return row.document if isinstance(row, Sentence) else row


def offer_for_clues(closure: Closure, rows: Iterable[SealedRow]) -> None:
    assert closure.person is not None
    for row in rows:
        pieces = _left_of(closure, row)
        if why := closure.person.loose.why(pieces):
            named = any(map(closure.person.matcher.names, pieces))
            if named and row.scope != closure.scope:
                closure.offer(offered_as(row), Why.UNSCOPED, _shown(row))
            elif not (named and offered_as(row).uid in closure.offers):  # the name goes, tick or no tick
                closure.offer(offered_as(row), why, _shown(row))


def offer_for_contacts(closure: Closure, rows: Iterable[SealedRow], contacts: Contacts) -> None:
    for row in rows:
        if any(map(contacts.names, _left_of(closure, row))):
            closure.offer(offered_as(row), Why.SAME_CONTACT, _shown(row))


def _left_of(closure: Closure, row: SealedRow) -> list[str]:
    """What was ticked is judged as it stands, so that it stays on the list and can be shown ticked."""
    if closure.is_ticked(offered_as(row)):
        return [piece for _, piece in row.content.texts()]
    left = closure.resealed[row.id][1] if row.id in closure.resealed else row.content
    return [] if row.id in closure.erased else [piece for _, piece in left.texts()]


def _shown(row: SealedRow) -> str:
    return getattr(row.content, "text", None) or next(piece for _, piece in row.content.texts())


def settle(closure: Closure) -> None:
    """List the offers that still stand, the likeliest first."""
    order = list(Why)
    standing = [
        (order.index(why), row.id, row, why, text)
        for row, why, text in closure.offers.values()
        if closure.is_ticked(row) or row.id not in closure.erased
    ]
    for *_, row, why, text in sorted(standing, key=lambda each: each[:2]):
        closure.possible.append(Possible(row.uid, str(row._meta.model_name), text, why.value))
        closure.offered[row.uid] = row
        if closure.is_ticked(row):
            closure.why[row.uid] = why
    if unknown := set(closure.target.include) - closure.offered.keys():
        raise Invalid(f"include: {min(unknown)} is not among the possible matches. Preview again.")
