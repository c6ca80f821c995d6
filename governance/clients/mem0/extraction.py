"""mem0's own `add`, run over a store that only takes note of what it would have stored."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import mem0

from .. import values
from ..mem0_ids import OWNERS
from . import shapes

Message = dict[str, Any]
_MESSAGES_KEPT = 10  # as mem0 does
_CONVERSATIONS_KEPT = 1000


class RecentMessages:
    """What mem0 shows its model of earlier turns. It would keep them in a file that no erasure reaches."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_owners: OrderedDict[frozenset[tuple[str, str]], list[Message]] = OrderedDict()

    def of(self, owners: Mapping[str, str]) -> list[Message]:
        with self._lock:
            return self._by_owners.get(frozenset(owners.items()), [])

    def add(self, owners: Mapping[str, str], messages: list[Message]) -> None:
        key = frozenset(owners.items())
        with self._lock:
            kept = [*self._by_owners.pop(key, []), *map(dict, messages)]
            self._by_owners[key] = kept[-_MESSAGES_KEPT:]
            if len(self._by_owners) > _CONVERSATIONS_KEPT:
                self._by_owners.popitem(last=False)

    def forget(self, owners: Mapping[str, str]) -> None:
        with self._lock:
            for key in [key for key in self._by_owners if key >= set(owners.items())]:
                del self._by_owners[key]


class Extraction(mem0.Memory):  # type: ignore[misc]
    """One call of `add`. Afterwards `payloads` has its proposals by mem0's ids, and `read` the messages."""

    def __init__(
        self,
        config: Any,
        llm: Callable[[], Any],
        related: Callable[[str, dict[str, str], int], list[values.Memory]],
        recent: RecentMessages,
    ) -> None:
        # Not mem0's own, which would open a vector store, an embedder and a history file.
        self.config, self.api_version = config, config.version
        self.custom_instructions = config.custom_instructions
        self._llm, self._related, self._recent = llm, related, recent
        self.payloads: dict[str, dict[str, Any]] = {}
        self.read: list[Message] = []
        self.owners: dict[str, str] = {}
        self.vector_store = SimpleNamespace(search=self._search, insert=self._insert)
        self.embedding_model = SimpleNamespace(embed=_nothing, embed_batch=_nothing_each)
        self._entity_store = SimpleNamespace(list=_nothing, search_batch=_nothing, insert=_nothing)
        self.db = SimpleNamespace(
            get_last_messages=lambda *_, **__: recent.of(self.owners),
            save_messages=lambda messages, _: self.read.extend(messages),
            add_history=_nothing,
            batch_add_history=_nothing,
        )

    @property
    def llm(self) -> Any:
        return self._llm()

    def _add_to_vector_store(
        self, messages: Any, metadata: Any, filters: Any, *more: Any, **named: Any
    ) -> Any:
        self.owners = {name: filters[name] for name in OWNERS if name in filters}
        return super()._add_to_vector_store(messages, metadata, filters, *more, **named)

    def _search(self, query: str, top_k: int, **_: Any) -> list[SimpleNamespace]:
        related = self._related(query, self.owners, top_k)
        return [SimpleNamespace(id=each.id, payload=shapes.payload(each)) for each in related]

    def _insert(self, ids: list[str], payloads: list[dict[str, Any]], **_: Any) -> None:
        self.payloads.update(zip(ids, payloads, strict=True))


def _nothing(*_: Any, **__: Any) -> list[Any]:
    return []


def _nothing_each(texts: list[str], *_: Any) -> list[list[float]]:
    return [[] for _ in texts]
