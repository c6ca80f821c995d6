"""A document's sentences: sealed, hashed and sorted before the lock, and only copied in under it.

They are kept as tuples and arrays. As 100,000 rows, each garbage collection would stop every thread.
"""

from collections.abc import Sequence

from governance.models import Document, Sentence, SentenceContent
from governance.models.base import new_row
from governance.proofs import documents as proofs
from governance.proofs import merkle
from governance.storage import index, keyring, records, sql, terms

AT_ONCE = 2000  # other writers get keys in between
_SEALED = ("uid", "key_id", "sealed", "position", "byte_start", "byte_end", "leaf")


class SealedSentences:
    def __init__(self, document: Document, pieces: Sequence[str]) -> None:
        self._document = document
        self._rows: list[tuple[object, ...]] = []
        tree, own_terms, end = merkle.Frontier(), [], 0
        for position, piece in enumerate(pieces):
            if position % AT_ONCE == 0:
                keyring.stock(min(len(pieces) - position, AT_ONCE) + 1)  # and one for the document
            sentence = self._sealed(piece, position, end)
            end = sentence.byte_end
            tree.append(bytes(sentence.leaf))
            own_terms.append(index.pack(terms.of(sentence)))
            self._rows.append(tuple(getattr(sentence, column) for column in _SEALED))
        self.root, self._postings = tree.root, index.SortedPostings(own_terms, index.position(sentence))

    def _sealed(self, piece: str, position: int, start: int) -> Sentence:
        salt = proofs.new_salt()
        sentence = new_row(
            Sentence,
            tenant_id=self._document.tenant_id,
            scope=self._document.scope,
            position=position,
            byte_start=start,
            byte_end=start + len(piece.encode()),
            leaf=proofs.leaf(salt, piece),
        )
        sentence.content = SentenceContent(piece, salt)
        records.seal(sentence)
        return sentence

    def insert(self, first_id: int) -> None:
        """Under the lock, once the document is stored. They take consecutive ids, which erasure relies on."""
        document = self._document
        columns = ("id", "tenant_id", "scope", "document_id", *_SEALED)
        shared = document.tenant_id, document.scope, document.id
        for start in range(0, len(self._rows), AT_ONCE):
            some = enumerate(self._rows[start : start + AT_ONCE], first_id + start)
            sql.insert_values(Sentence._meta.db_table, columns, [(id, *shared, *row) for id, row in some])
        self._postings.insert(first_id)
