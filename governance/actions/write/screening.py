"""The tripwires that need only the write itself, and so run before the lock is taken."""

from collections.abc import Iterator

from governance.models import Content, MemoryContent
from governance.rules import tripwires
from governance.rules.policy import Settings
from governance.rules.reasons import Reason

_MATCH_KEPT = 300


def text_tripwires(content: Content, settings: Settings) -> list[Reason]:
    """The first hit of each kind in each field."""
    hits: dict[tuple[str, str], Reason] = {}
    for field, piece in content.texts():
        injection = tripwires.find_injection(piece, settings.injection_phrases)
        for code, match in (("injection", injection), ("secret", tripwires.find_secret(piece))):
            if match and (code, field) not in hits:
                matched = piece[match.start : match.end][:_MATCH_KEPT]
                hits[code, field] = Reason(code, f"In the {field}: {match.label}.", [matched], field=field)
    if settings.personal_data != "off":
        for reason in _personal_data(content):
            hits.setdefault((reason.code, str(reason.field)), reason)
    return list(hits.values())


def _personal_data(content: Content) -> Iterator[Reason]:
    pieces = content.texts()
    if isinstance(content, MemoryContent):  # a key says what its value is, as a label in a text does
        pieces += [("text", f"{content.key}: {content.text}")] if content.key else []
        pieces += [("metadata", f"{name}: {value}") for name, value in content.metadata.items()]
    for field, piece in pieces:
        if match := tripwires.find_personal_data(piece):
            words = [piece[match.start : match.end]]
            yield Reason("personal_data", f"In the {field}: {match.label}.", words, field=field)
