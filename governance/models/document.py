"""Source documents: immutable, but for sentences that an erasure redacts."""

from dataclasses import dataclass

from django.db import models

from governance.models.base import Content, SealedRow, sealed_field
from governance.models.memory import HasAudience
from governance.models.source import Source


@dataclass
class DocumentContent(Content):
    title: str | None = sealed_field("redactable")
    origin: str | None = sealed_field("redactable")
    scope: str | None = sealed_field()
    sha256: str | None = sealed_field("opaque")  # would confirm a guess, so it goes at the first redaction


class Document(SealedRow, HasAudience):
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    created_at = models.DateTimeField()
    root = models.CharField(max_length=44)
    size = models.PositiveIntegerField()  # in sentences
    added_seq = models.BigIntegerField()  # the event that holds the root
    redactions = models.PositiveIntegerField(default=0)

    content_class = DocumentContent
    content: DocumentContent

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant", "uid"], name="document_uid")]


@dataclass
class SentenceContent(Content):
    text: str = sealed_field(default="")
    salt: str = sealed_field("opaque", default="")


class Sentence(SealedRow):
    document = models.ForeignKey(Document, models.PROTECT, related_name="sentences", db_index=False)
    position = models.PositiveIntegerField()
    byte_start = models.PositiveIntegerField()
    byte_end = models.PositiveIntegerField()
    leaf = models.BinaryField()

    content_class = SentenceContent
    content: SentenceContent

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "position"], name="sentence_position")]
