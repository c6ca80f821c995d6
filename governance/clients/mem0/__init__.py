"""mem0's `Memory` and `AsyncMemory`, kept in Memdocket: `from memdocket.mem0 import Memory`."""

import os

# mem0 reads this as it is imported, and would otherwise report each use to its makers.
os.environ.setdefault("MEM0_TELEMETRY", "False")

from .async_memory import AsyncMemory
from .errors import AsyncMemoryClient, MemoryClient, NotUpdated, Unsupported
from .memory import Memory

__all__ = ["AsyncMemory", "AsyncMemoryClient", "Memory", "MemoryClient", "NotUpdated", "Unsupported"]
