"""Checking an installation against its own ledger. Memory use does not grow with the store."""

from governance.queries.verify.audit import Progress, Summary
from governance.queries.verify.installation import verify, verify_tenant

__all__ = ["Progress", "Summary", "verify", "verify_tenant"]
