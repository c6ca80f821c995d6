"""The tripwires that need only the write itself, and so run before the lock is taken."""

from governance.models import Content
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
    return list(hits.values())
