"""An unscoped memory is read in every scope, so a source that uses scopes must say that it means one."""

from collections.abc import Container, Sequence

from governance.actions.write.proposal import Proposal
from governance.models import Memory
from governance.rules.reasons import Reason
from governance.storage import sql

MISSING_SCOPE = Reason(
    "missing_scope",
    "This source writes in scopes, and this write has none. Every scope would read it.",
    hint="Delete this held write. Send it again with its `scope`, or with `shared: true` if it is for all.",
)
_ROW_WITHOUT_SCOPE = Reason(
    MISSING_SCOPE.code,
    "This row has no scope, though its file or its source uses scopes. Every scope would read it.",
    hint="Approve it if it is for all. Otherwise reject it, and import it with its scope.",
)
# `max`, so that both databases go straight to the index memory_scopes_of_source.
_ANY_SCOPE = f"SELECT max(scope) FROM {Memory._meta.db_table} WHERE source_id = %s AND scope > 0"


class ScopeUsers:
    """For one batch, under the lock. It costs a query for each source that leaves a scope out."""

    def __init__(self, proposals: Sequence[Proposal], landed: Container[str]) -> None:
        self._scoped = [each.memory for each in proposals if each.memory.scope]
        self._landed = landed
        self._known: dict[int, bool] = {}

    def check(self, proposal: Proposal) -> list[Reason]:
        source = proposal.memory.source_id
        if proposal.memory.scope or proposal.write.shared:
            return []
        if proposal.imported:
            return [_ROW_WITHOUT_SCOPE] if proposal.imported.expects_scope else []
        if source not in self._known:
            self._known[source] = sql.query(_ANY_SCOPE, [source])[0][0] is not None
        if not self._known[source]:
            self._known[source] = any(
                each.source_id == source and each.uid in self._landed for each in self._scoped
            )
        return [MISSING_SCOPE] if self._known[source] else []
