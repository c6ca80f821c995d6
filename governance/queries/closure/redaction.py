"""What is left of a record that survives an erasure."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from governance.models import Content, Document, MemoryContent, Sentence
from governance.queries.closure.person import Person
from governance.rules import frozen, names, text, wordlists
from governance.rules.names import REDACTED, Matcher

ContentT = TypeVar("ContentT", bound=Content)


def without_names(content: ContentT, matcher: Matcher) -> ContentT:
    """With the name cut out of each redactable field."""
    changes: dict[str, Any] = {
        field: _cut(getattr(content, field), matcher)
        for field, piece in content.texts("redactable")
        if matcher.names(piece)
    }
    return replace(content, **changes)


def _cut(value: Any, matcher: Matcher) -> Any:
    return matcher.without_names(value) if isinstance(value, str) else None


def sentences_about(pieces: Sequence[str | None], matcher: Matcher, heading: str | None = None) -> set[int]:
    """A heading that names the person makes them the topic from the first sentence on."""
    whole = "".join(f"{REDACTED} " if piece is None else piece for piece in pieces)
    # The whole text comes last, where it sets no topic, in case a line break divides the name.
    found = matcher.about([heading if heading and matcher.names(heading) else None, *pieces, whole])
    divided = {
        half
        for at, (one, following) in enumerate(pairwise(pieces) if found else ())
        if one and following and matcher.is_divided(one, following)
        for half in (at, at + 1)
    }
    return divided | {position - 1 for position in found if 1 <= position <= len(pieces)}


def of_document(document: Document, sentences: Sequence[Sentence], matcher: Matcher) -> set[int]:
    pieces = [None if each.is_erased else each.content.text for each in sentences]
    return sentences_about(
        pieces, matcher, f"{document.content.title or ''}\n{document.content.origin or ''}"
    )


def in_quote(pieces: Sequence[str | None], matcher: Matcher, speaker: str | None) -> set[int]:
    found = sentences_about(pieces, matcher)
    if speaker and matcher.names(speaker):
        # Their "I" is theirs wherever it stands, and whoever was named in between.
        found |= {n for n, piece in enumerate(pieces) if sentences_about([piece], matcher, speaker)}
    return found


def of_quote(content: MemoryContent, matcher: Matcher) -> str | None:
    """Evidence that cites no document, without the sentences about the person."""
    pieces = text.sentences(content.evidence or "")
    if not (gone := in_quote(pieces, matcher, content.speaker)):
        return content.evidence
    return "".join(f"{REDACTED} " if n in gone else piece for n, piece in enumerate(pieces)).strip()


def is_blank(evidence_left: str | None) -> bool:
    return not frozen.words((evidence_left or "").replace(REDACTED, ""))


def is_theirs(content: MemoryContent, evidence_left: str | None, person: Person) -> bool:
    """Whether a claim drawn from sentences about the person is about them too: "She earns…", "Ms. Sato…"."""
    if person.matcher.names(content.text):
        return True
    own_words = {part for name in person.names for part in names.parts(name)}
    if content.subjects:
        return any(parts and parts <= own_words for parts in map(names.parts, content.subjects))
    pronouns = wordlists.words("pronouns") & set(frozen.words(content.text))
    return person.matcher.names_in_part(content.text) or (is_blank(evidence_left) and bool(pronouns))
