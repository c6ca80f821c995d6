"""What a token that is bound to a scope may call. A route that is not listed here turns it away."""

from typing import Any

from pydantic import BaseModel

from governance.errors import Forbidden
from governance.queries.actors import Actor

# By the view's name. Add one only with its case in tests/api/test_isolation.py.
_OPEN = frozenset(
    {
        *("propose", "propose_many", "reserve_key", "give_feedback", "delete_memory", "restore_memory"),
        *("list_memories", "read_memory", "read_provenance", "recall_memories", "compile_memories"),
        *("store_document", "find_document_by_title", "read_document", "verify_receipts"),
        *("list_reviews", "read_review", "decide_review", "undo_decision"),
        *("list_events", "summarise_feedback", "count_visible", "list_scopes", "list_sources"),
        *("start_erasure", "describe_caller", "narrow_token"),
    }
)


def within_scope(view_name: str, arguments: dict[str, Any], actor: Actor) -> dict[str, Any]:
    """The view's arguments, as if the caller had named its scope."""
    if view_name not in _OPEN:
        raise Forbidden(
            "This route is about the whole tenant, and the token is bound to one scope.", code="scope_bound"
        )
    return arguments | {
        name: given.model_copy(update={"scope": actor.scope_for(vars(given)["scope"])})
        for name, given in arguments.items()
        if isinstance(given, BaseModel) and "scope" in type(given).model_fields
    }
