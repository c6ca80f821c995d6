"""Failures. What becomes of a write is never one of these: it is a value."""

from typing import Any


class MemdocketError(Exception):
    code = "failed"


class Misconfigured(MemdocketError):
    code = "misconfigured"


class Unreachable(MemdocketError):
    """No answer came from Memdocket. After a time-out, the request may or may not have taken effect."""

    code = "unreachable"


class ApiError(MemdocketError):
    """The server turned the request away. `problem` is its whole RFC 9457 answer."""

    def __init__(self, status: int, problem: dict[str, Any], retry_after: float | None = None) -> None:
        super().__init__(status, problem, retry_after)
        self.status = status
        self.problem = problem
        self.code = problem["code"]
        self.retry_after = retry_after

    def __str__(self) -> str:
        return str(self.problem.get("detail", self.code))


class ReviewTimeout(MemdocketError, TimeoutError):
    code = "review_timeout"
