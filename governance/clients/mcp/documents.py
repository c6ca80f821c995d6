"""Storing a document for a model, which may well send the same one again."""

import hashlib
from typing import Any

from .. import Client
from ..values import Document


def stored(client: Client, title: str | None, text: str, origin: str | None = None) -> Document:
    """The same text under one title is stored once."""
    known = client.document_titled(title) if title else None
    if known and known.sha256 == hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest():
        return known
    return client.add_document(text, title=title, origin=origin)


def summary(document: Document) -> dict[str, Any]:
    return document.model_dump(include={"id", "sha256", "root"})
