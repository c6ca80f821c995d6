"""Why a call was turned away. Each interface shows the same code and message in its own way."""

from typing import Any


class Problem(Exception):
    status = 500
    code = "failed"

    def __init__(self, message: str, *, code: str | None = None, **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.details = details


class Malformed(Problem):
    status, code = 400, "malformed"


class Unauthenticated(Problem):
    status, code = 401, "unauthenticated"


class Forbidden(Problem):
    status, code = 403, "forbidden"


class NotFound(Problem):
    status, code = 404, "not_found"


class Conflict(Problem):
    status, code = 409, "conflict"


class TooLarge(Problem):
    status, code = 413, "too_large"


class Invalid(Problem):
    status, code = 422, "invalid"


class Throttled(Problem):
    status, code = 429, "rate_limit"


class Unavailable(Problem):
    status, code = 503, "unavailable"


class Damaged(Problem):
    """Stored data is not what was written."""

    code = "damaged"
