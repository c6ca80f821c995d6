"""Log lines that hold no user text."""

import logging
import traceback

from django.core.exceptions import SuspiciousOperation
from django.db import InterfaceError, OperationalError


class TextlessFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.name} {_message(record)}"
        error = record.exc_info[1] if record.exc_info else None
        return line + _cause(error) if error else line


def _message(record: logging.LogRecord) -> str:
    """Django's own quotes the path or a header, which can hold a name or a password link."""
    if not hasattr(record, "request"):
        return record.getMessage()
    match = getattr(record.request, "resolver_match", None)
    status = f"Answered {record.status_code}" if hasattr(record, "status_code") else "A request failed"
    return f"{status} on /{match.route}" if match else status


def _cause(error: BaseException) -> str:
    """Where it came from and its type, but not its message, which may quote input."""
    kind = f"{type(error).__module__}.{type(error).__qualname__}"
    if isinstance(error, OperationalError | InterfaceError):  # an outage, and storage never sees text
        return f": {kind}: " + str(error).partition("\n")[0]
    if isinstance(error, SuspiciousOperation):  # anyone can cause one, and the logger's name says which
        return ""
    return "\n" + "".join(traceback.format_tb(error.__traceback__)) + kind
