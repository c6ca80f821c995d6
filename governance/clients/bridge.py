"""Running the blocking client's code on an event loop, so that each method is written once.

The code runs in a greenlet, which hands whatever it would block on to its coroutine to await.
SQLAlchemy's asyncio layer works the same way. No thread is held, and a cancellation reaches the request.
"""

from collections.abc import Awaitable, Callable
from contextvars import copy_context
from typing import Any, TypeVar

from greenlet import getcurrent, greenlet  # type: ignore[import-untyped]

T = TypeVar("T")


async def run(blocking: Callable[[], T]) -> T:
    inner = greenlet(blocking)
    inner.gr_context = copy_context()
    given: Any = inner.switch()
    while not inner.dead:
        try:
            result = await given
        except BaseException as error:
            given = inner.throw(error)
        else:
            given = inner.switch(result)
    returned: T = given
    return returned


def wait_for(awaitable: Awaitable[T]) -> T:
    """For code that was started by `run`."""
    outer = getcurrent().parent
    assert outer is not None
    result: T = outer.switch(awaitable)
    return result
