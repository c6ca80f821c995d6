"""Log lines that hold no user text."""

import logging
import traceback
from typing import Any


class TextlessFormatter(logging.Formatter):
    """Shows where an exception came from and its type, but not its message, which may quote input."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + f"{kind.__module__}.{kind.__qualname__}"
