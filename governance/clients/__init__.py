"""The Python client of the HTTP API. It needs no Django settings and no home."""

from .client import Client
from .errors import ApiError, MemdocketError, Misconfigured, ReviewTimeout, Unreachable
from .values import Memory, Outcome, Review, Write, WriteResult

__all__ = [
    "ApiError",
    "Client",
    "MemdocketError",
    "Memory",
    "Misconfigured",
    "Outcome",
    "Review",
    "ReviewTimeout",
    "Unreachable",
    "Write",
    "WriteResult",
]
