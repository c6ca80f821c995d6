"""Documents and their sentences."""

from collections.abc import Iterator

from governance.errors import NotFound
from governance.models import Document, Memory, Sentence
from governance.queries import access, unseal
from governance.queries.actors import Actor
from governance.storage import sql

_SENTENCES_AT_ONCE = 2000


def find(uid: str, *, actor: Actor, scope: str | None = None) -> Document:
    """A document that the actor may read whole."""
    found = unseal.rows(access.documents(actor, scope).filter(uid=uid))
    if not found:
        raise NotFound("There is no such document.")
    return found[0]


def sentences(document: Document, first: int = 0, last: int | None = None) -> list[Sentence]:
    """Of a document that the caller has been allowed to read."""
    span = [document.id, first, 2**31 - 1 if last is None else last]
    return unseal.rows(
        sql.select(Sentence, "document_id = %s AND position BETWEEN %s AND %s ORDER BY position", span)
    )


def each_sentence(document: Document) -> Iterator[Sentence]:
    """All of them in order, with few in memory."""
    for first in range(0, document.size, _SENTENCES_AT_ONCE):
        yield from sentences(document, first, first + _SENTENCES_AT_ONCE - 1)


def read(uid: str, *, actor: Actor, scope: str | None = None) -> tuple[Document, list[Sentence], bool]:
    """The document, the sentences that the actor may see, and whether those are all of them.

    Of a document that is not shared with it, an agent sees what the memories that it can read cite.
    """
    try:
        document = find(uid, actor=actor, scope=scope)
    except NotFound:
        citing = access.memories(actor, scope).filter(document__tenant=actor.tenant, document__uid=uid)
        spans = set(citing.filter(receipt__has_key="first").values_list("receipt__first", "receipt__last"))
        if not spans:
            raise
        [document] = unseal.rows(Document.objects.filter(tenant=actor.tenant, uid=uid))
        cited = {position for first, last in spans for position in range(first, last + 1)}
        return (
            document,
            [each for each in sentences(document, min(cited), max(cited)) if each.position in cited],
            False,
        )
    return document, sentences(document), True


def cited_by(memory: Memory, context: int = 0) -> list[Sentence]:
    """The sentences that a memory cites, and `context` more on each side for those who may see them."""
    if memory.document is None or memory.receipt is None:
        return []
    return sentences(
        memory.document, max(memory.receipt["first"] - context, 0), memory.receipt["last"] + context
    )
