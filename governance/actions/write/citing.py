"""Finding a write's evidence in its document, and making the receipt."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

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
    context: str  # the whole sentences around it, so that a clipped quote cannot drop a "not"
    first: int
    last: int
    byte_start: int
    byte_end: int


class OpenDocument:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._sentences = documents.sentences(document)
        self._starts = [each.byte_start for each in self._sentences]
        # No evidence holds a NUL, so none can be found in a redacted sentence, or across one.
        self._bytes = b"".join(
            each.content.text.encode() or bytes(each.byte_end - each.byte_start) for each in self._sentences
        )

    def citations(self, evidence: str) -> list[Citation]:
        composed, decomposed = unicodedata.normalize("NFC", evidence), unicodedata.normalize("NFD", evidence)
        forms = dict.fromkeys([evidence, composed, decomposed])
        return list(islice((each for form in forms for each in self._places(form.strip())), _PLACES_TRIED))

    def _places(self, quote: str) -> Iterator[Citation]:
        needle, end = quote.encode(), 0
        while (start := self._bytes.find(needle, end)) >= 0:
            end = start + len(needle)
            first, last = (bisect_right(self._starts, byte) - 1 for byte in (start, end - 1))
            context = "".join(each.content.text for each in self._sentences[first : last + 1])
            yield Citation(quote, context, first, last, start, end)

    def passage(self, first: int, last: int, margin: int) -> tuple[str, str, str]:
        """Up to `margin` bytes before these sentences, the sentences, and as much after them."""
        start, end = self._sentences[first].byte_start, self._sentences[last].byte_end
        before, after = self._bytes[max(start - margin, 0) : start], self._bytes[end : end + margin]
        return before.decode(errors="ignore"), self._bytes[start:end].decode(), after.decode(errors="ignore")

    @cached_property
    def _tree(self) -> merkle.Tree:
        return merkle.Tree([bytes(each.leaf) for each in self._sentences])

    def receipt(self, citation: Citation) -> dict[str, Any]:
        return {
            "first": citation.first,
            "last": citation.last,
            "byte_start": citation.byte_start,
            "byte_end": citation.byte_end,
            "proofs": [proofs.proof(self._tree, each) for each in range(citation.first, citation.last + 1)],
        }


class DocumentCache:
    """The documents that one batch cites. Only the last few stay open, to bound memory."""

    _KEPT = 8

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._open: dict[tuple[str, str | None], OpenDocument] = {}

    def open(self, uid: str, scope: str | None) -> OpenDocument:
        if (uid, scope) not in self._open:
            if len(self._open) == self._KEPT:
                del self._open[next(iter(self._open))]
            document = documents.find(uid, actor=self._actor, scope=scope)
            if document.content.scope not in (None, scope):  # staff who name no scope read them all
                raise Invalid("document: belongs to a scope. Name that scope in the write.")
            self._open[uid, scope] = OpenDocument(document)
        return self._open[uid, scope]
