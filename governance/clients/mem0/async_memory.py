"""mem0's `AsyncMemory`. Its models' clients block, so each call runs in a thread, as mem0's own do."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from mem0.configs.base import MemoryConfig

from ..client import Client
from .memory import Memory, config_of

P = ParamSpec("P")
R = TypeVar("R")


def _in_thread(
    call: Callable[Concatenate[Memory, P], R],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, R]]:
    async def method(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await asyncio.to_thread(call, self._memory, *args, **kwargs)

    wraps(call)(method)
    return method


class AsyncMemory:
    def __init__(self, config: MemoryConfig | None = None, *, client: Client | None = None) -> None:
        self._memory = Memory(config, client=client)

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any], *, client: Client | None = None) -> Self:
        return cls(config_of(config_dict), client=client)

    add = _in_thread(Memory.add)
    get = _in_thread(Memory.get)
    get_all = _in_thread(Memory.get_all)
    search = _in_thread(Memory.search)
    update = _in_thread(Memory.update)
    delete = _in_thread(Memory.delete)
    delete_all = _in_thread(Memory.delete_all)
    history = _in_thread(Memory.history)
    reset = _in_thread(Memory.reset)
    chat = _in_thread(Memory.chat)

    @property
    def llm(self) -> Any:
        return self._memory.llm

    @llm.setter
    def llm(self, llm: Any) -> None:
        self._memory.llm = llm

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._memory, name)

    def close(self) -> None:
        self._memory.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
