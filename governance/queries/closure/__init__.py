"""What an erasure would take, and what it would only redact."""

from governance.queries.closure.gathering import gather, preview
from governance.queries.closure.result import Closure, Possible
from governance.queries.closure.target import Target

__all__ = ["Closure", "Possible", "Target", "gather", "preview"]
