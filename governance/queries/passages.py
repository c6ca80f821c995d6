"""The pieces of a record's text in which a name surely means a person."""

from governance.models import MemoryContent
from governance.models.base import Content, Handling
from governance.rules import doubts, frozen, subjects, wordlists

_LABELS = ("tags", "category", "metadata")


def of(content: Content, *handlings: Handling) -> list[tuple[str, str]]:
    """As `Content.texts`, less the lone words that say nothing without a sentence around them."""
    pieces = content.texts(*handlings)
    if not isinstance(content, MemoryContent):
        return pieces
    return [(field, piece) for field, piece in pieces if not _is_bare_word(content, field, piece)]


def _is_bare_word(content: MemoryContent, field: str, piece: str) -> bool:
    """The tag "may", or the subject that was read from "Will attend the meeting"."""
    if field not in (*_LABELS, "subjects") or not doubts.is_plain_word(word := frozen.fold(piece)):
        return False
    if field in _LABELS:
        return piece.islower() or word in wordlists.words("calendar")
    return tuple(content.subjects) == subjects.read_subjects(content.text)
