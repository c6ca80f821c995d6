"""What people type on a token or a webhook. It is kept as a note, so it is sealed and erasure finds it."""

from governance import limits
from governance.actions.change import Change
from governance.errors import Invalid
from governance.inputs import checked_text
from governance.models import Memory, Note
from governance.storage import tenants


def add(change: Change, field: str, text: str | None, scope: str | None = None) -> Note | None:
    """The caller records an event with it. One that is put in a scope is erased with that scope."""
    if not text:
        return None
    checked_text(field, text, limits.LABEL)
    try:
        return change.note(text, Memory(scope=tenants.scope_digest(change.tenant, scope)) if scope else None)
    except Invalid as problem:
        raise Invalid(f"{field}: names someone who was erased", code=problem.code) from None
