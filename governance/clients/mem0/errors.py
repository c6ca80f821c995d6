from typing import Any

from ..errors import MemdocketError
from ..values import WriteResult


class Unsupported(MemdocketError, NotImplementedError):
    code = "unsupported"


class NotUpdated(MemdocketError):
    """An update was held or refused, and the memory is as it was. `result` is the verdict."""

    code = "not_updated"

    def __init__(self, result: WriteResult) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        fate = f"waits in review {self.result.review}" if self.result.review else "was not stored"
        return " ".join([f"The update {fate}.", *(reason.message for reason in self.result.reasons)])


class MemoryClient:
    def __init__(self, *_: Any, **__: Any) -> None:
        raise Unsupported(
            "The client of mem0's hosted platform is not supported, as the platform's models do its "
            "extraction. Use Memory or AsyncMemory, with a model of your own."
        )


AsyncMemoryClient = MemoryClient
