"""The Python client of the HTTP API. It needs no Django settings and no home."""

from .async_client import AsyncClient
from .client import Client
from .errors import ApiError, MemdocketError, Misconfigured, ReviewTimeout, Unreachable
from .values import Memory, Outcome, Review, Settled, Write, WriteResult

__all__ = [
    "ApiError",
    "AsyncClient",
    "Client",
    "MemdocketError",
    "Memory",
    "Misconfigured",
    "Outcome",
    "Review",
    "ReviewTimeout",
    "Settled",
    "Unreachable",
    "Write",
    "WriteResult",
]
