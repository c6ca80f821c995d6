"""Finding a write's evidence in its document, and making the receipt."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from governance import limits
from governance.actions.write.schema import ImportedRow, Write
from governance.errors import Invalid
from governance.models import Document
from governance.proofs import documents as proofs
from governance.proofs import merkle
from governance.queries import documents
from governance.queries.actors import Actor

_PLACES_TRIED = 8


@dataclass(frozen=True)
class Citation:
    quote: str  # as it stands in the document
    sentences: memoryview  # the whole ones around it, so that a clipped quote cannot drop a "not"
    first: int
    last: int
    byte_start: int
    byte_end: int


class OpenDocument:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._leaves: list[bytes] = []
        self._edges, text = [0], bytearray()  # where each sentence starts, and the last one ends
        for each in documents.each_sentence(document):
            # No evidence holds a NUL, so none can be found in a redacted sentence, or across one.
            text += each.content.text.encode() or bytes(each.byte_end - each.byte_start)
            self._edges.append(each.byte_end)
            self._leaves.append(bytes(each.leaf))
        self._bytes = bytes(text)

    def citations(self, evidence: str) -> list[Citation]:
        composed, decomposed = unicodedata.normalize("NFC", evidence), unicodedata.normalize("NFD", evidence)
        forms = dict.fromkeys([evidence, composed, decomposed])
        return list(islice((each for form in forms for each in self._places(form.strip())), _PLACES_TRIED))

    def _places(self, quote: str) -> Iterator[Citation]:
        needle, end = quote.encode(), 0
        while (start := self._bytes.find(needle, end)) >= 0:
            end = start + len(needle)
            first, last = (bisect_right(self._edges, byte) - 1 for byte in (start, end - 1))
            sentences = memoryview(self._bytes)[self._edges[first] : self._edges[last + 1]]
            yield Citation(quote, sentences, first, last, start, end)

    def passage(self, first: int, last: int, margin: int) -> tuple[str, str, str]:
        """Up to `margin` bytes before these sentences, the sentences, and as much after them."""
        start, end = self._edges[first], self._edges[last + 1]
        before, after = self._bytes[max(start - margin, 0) : start], self._bytes[end : end + margin]
        return before.decode(errors="ignore"), self._bytes[start:end].decode(), after.decode(errors="ignore")

    @cached_property
    def _tree(self) -> merkle.Tree:
        return merkle.Tree(self._leaves)

    def receipt(self, citation: Citation) -> dict[str, Any]:
        proved = proofs.proved(range(citation.first, citation.last + 1), limits.RECEIPT_PROOFS)
        return {
            "first": citation.first,
            "last": citation.last,
            "byte_start": citation.byte_start,
            "byte_end": citation.byte_end,
            "proofs": [proofs.proof(self._tree, each) for each in proved],
        }


class DocumentCache:
    """What one batch reads of documents. One is open at a time, so take the writes `by_document`."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._open: OpenDocument | None = None
        self._allowed: set[tuple[str, str | None]] = set()
        self._bytes_read = 0

    def open(self, uid: str, scope: str | None) -> OpenDocument:
        if self._open and self._open.document.uid == uid and (uid, scope) in self._allowed:
            return self._open
        document = documents.find(uid, actor=self._actor, scope=scope)
        if document.content.scope not in (None, scope):  # staff who name no scope read them all
            raise Invalid("document: belongs to a scope. Name that scope in the write.")
        self._allowed.add((uid, scope))
        if not self._open or self._open.document.uid != uid:
            self._open = OpenDocument(document)
        return self._open

    def read(self, citation: Citation) -> str:
        """A short quote can stand in a long sentence, so a request's size does not bound this work."""
        if self._bytes_read + len(citation.sentences) > limits.CITED:
            raise Invalid(
                f"document: the batch cites more than the limit of {limits.CITED} bytes of sentences. "
                "Send this write in another.",
                code="too_large",
            )
        self._bytes_read += len(citation.sentences)
        return str(citation.sentences, "utf-8")


def by_document(writes: Sequence[object]) -> list[int]:
    """The places of writes, parsed or not, with those that cite one document together."""
    return sorted(range(len(writes)), key=lambda at: _cited_by(writes[at]))


def _cited_by(given: object) -> str:
    if isinstance(given, Write):
        return given.document or ""
    fields = given.fields if isinstance(given, ImportedRow) else given
    uid = fields.get("document") if isinstance(fields, dict) else None
    return uid if isinstance(uid, str) else ""
