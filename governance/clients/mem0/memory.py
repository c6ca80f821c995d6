"""mem0's `Memory`: its calls, its errors for bad input, and its shapes."""

import logging
from collections.abc import Mapping
from datetime import date, datetime
from functools import cached_property
from typing import Any, NoReturn, Self

from mem0.configs.base import MemoryConfig
from mem0.utils.factory import LlmFactory, RerankerFactory

from .. import values
from ..client import Client
from ..connection import given
from ..mem0_ids import MEMORY_ID, OWNERS, owner_of, scope_of
from ..values import Outcome
from . import evidence, shapes
from . import filters as filtering
from .errors import NotUpdated, Unsupported
from .extraction import Extraction, RecentMessages
from .store import Store, write_of

logger = logging.getLogger("memdocket.mem0")
Reply = dict[str, Any]
UNSET: Any = object()
_REPLACED_SETTINGS = ("vector_store", "embedder", "history_db_path")
_FIXED = (*OWNERS, "actor_id", "created_at", MEMORY_ID)  # no update changes these


class Memory:
    """Without a `client`, it reads MEMDOCKET_URL and MEMDOCKET_TOKEN. Threads may share one."""

    def __init__(self, config: MemoryConfig | None = None, *, client: Client | None = None) -> None:
        self.config = config or MemoryConfig()
        self._store, self._owns_client = Store(client or Client()), client is None
        self._recent = RecentMessages()
        if unused := [name for name in _REPLACED_SETTINGS if name in self.config.model_fields_set]:
            logger.warning(
                "Memdocket does not use these settings: %s. Bring over what mem0 has stored with "
                "`memdocket import`.",
                ", ".join(unused),
            )

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any], *, client: Client | None = None) -> Self:
        return cls(config_of(config_dict), client=client)

    @cached_property
    def llm(self) -> Any:
        return LlmFactory.create(self.config.llm.provider, self.config.llm.config)

    @cached_property
    def reranker(self) -> Any:
        chosen = self.config.reranker
        return chosen and RerankerFactory.create(chosen.provider, chosen.config)

    def add(
        self,
        messages: str | dict[str, Any] | list[dict[str, Any]],
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: dict[str, Any] | None = None,
        timestamp: Any = None,
        expiration_date: date | str | None = None,
        infer: bool = True,
        memory_type: str | None = None,
        prompt: str | None = None,
    ) -> Reply:
        """`results` has only what is active. The rest is under `held` and `refused`, with reasons."""
        _refuse(timestamp=timestamp)
        if MEMORY_ID in (metadata or {}):
            raise ValueError(f"metadata cannot have {MEMORY_ID!r}, where Memdocket keeps a memory's id.")
        run = Extraction(self.config, lambda: self.llm, self._store.related, self._recent)
        proposed = run.add(
            messages,
            user_id=user_id,
            agent_id=agent_id,
            run_id=run_id,
            metadata=metadata,
            expiration_date=expiration_date,
            infer=infer,
            memory_type=memory_type,
            prompt=prompt,
        )["results"]
        writes = []
        for each in proposed:
            payload = run.payloads[each["id"]]
            if "created_at" not in (metadata or {}):
                del payload["created_at"]
            writes.append(write := write_of(each["memory"], payload))
            if infer or "role" not in each:  # a model wrote it
                said = run.read or _as_messages(messages)
                role = "assistant" if "memory_type" in payload else payload.get("attributed_to")
                write["evidence"], write["speaker"] = evidence.for_claim(each["memory"], role, said)
        results = self._store.write(writes, labels_matter=not infer)
        if any("previously_erased" in result.codes for result in results):
            self._recent.forget(owner_of(scope_of(run.owners) or ""))
        else:
            self._recent.add(run.owners, run.read)
        return _added(proposed, results)

    def get(self, memory_id: str) -> Reply | None:
        memory = _active(self._store.versions(memory_id))
        return shapes.item(memory, score=None) if memory else None

    def get_all(
        self,
        /,
        *,
        filters: Mapping[str, Any] | None = None,
        top_k: int = 20,
        show_expired: bool = False,
        **kwargs: Any,
    ) -> Reply:
        _check_reading("get_all", top_k, show_expired=show_expired, **kwargs)
        return {"results": [shapes.item(memory) for memory in self._store.listed(filters or {}, top_k)]}

    def search(
        self,
        /,
        query: str,
        *,
        top_k: int = 20,
        filters: Mapping[str, Any] | None = None,
        threshold: float | None = None,
        rerank: bool = False,
        explain: bool = False,
        reference_date: Any = None,
        show_expired: bool = False,
        **kwargs: Any,
    ) -> Reply:
        """Scores are Memdocket's. Without a `threshold`, its recall decides what is too far off."""
        unsupported = {"explain": explain, "reference_date": reference_date, "show_expired": show_expired}
        _check_reading("search", top_k, **unsupported, **kwargs)
        if not isinstance(query, str) or not (query := query.strip()):
            raise ValueError("Invalid query: must be a non-empty string.")
        if threshold is not None and not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
            raise ValueError(f"Invalid threshold: {threshold}. Must be between 0 and 1 (inclusive).")
        hits = self._store.recalled(query, filters or {}, top_k)
        found = [shapes.item(hit.memory, score=hit.score) for hit in hits if hit.score >= (threshold or 0)]
        if rerank and found and self.reranker:
            found = self.reranker.rerank(query, found, top_k)
        return {"results": found}

    def update(
        self,
        memory_id: str,
        text: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expiration_date: date | str | None = UNSET,
        data: str | None = None,
    ) -> Reply:
        """The memory keeps its id. Raises `NotUpdated` if the new version is held or refused."""
        text = data if text is None else text
        if text is None and metadata is None and expiration_date is UNSET:
            raise ValueError("At least one of text, metadata, or expiration_date must be provided.")
        changes = {name: value for name, value in (metadata or {}).items() if name not in _FIXED}
        if expiration_date is not UNSET:
            changes["expiration_date"] = _day(expiration_date)
        if (old := _active(self._store.versions(memory_id))) is None:
            raise ValueError(f"Memory with id {memory_id} not found. Please provide a valid 'memory_id'")
        payload = shapes.payload(old) | changes | {MEMORY_ID: shapes.id_of(old)}
        write = write_of(payload["data"] if text is None else text, payload)
        write.update({"supersedes": [old.id], "tags": old.tags, "category": old.category})
        write.update({"importance": old.importance, "audience": old.audience})
        if write["text"] == old.text:  # what bore it out still does
            write.update({"evidence": old.evidence, "speaker": old.speaker, "key": old.key})
            write.update({"subjects": old.subjects, "date": old.date})
        [result] = self._store.write([write], labels_matter=True)
        unchanged = result.outcome == Outcome.DUPLICATE and result.memory and result.memory.id == old.id
        if result.outcome != Outcome.ADMITTED and not unchanged:
            raise NotUpdated(result)
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str) -> Reply:
        """A held version is withdrawn too, or a reviewer could bring the memory back."""
        versions = self._store.versions(memory_id)
        if not (live := [each for each in versions if each.status in ("active", "pending")]):
            raise ValueError(f"Memory with id {memory_id} not found")
        for memory in reversed(live):
            self._store.delete(memory)
        return {"message": "Memory deleted successfully!"}

    def delete_all(
        self, user_id: str | None = None, agent_id: str | None = None, run_id: str | None = None
    ) -> Reply:
        if not (ids := given({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})):
            raise ValueError("At least one filter is required to delete all memories.")
        self._recent.forget(owners := filtering.owners(ids))
        for memory in self._store.everywhere(owners):
            self._store.delete(memory)
        return {"message": "Memories deleted successfully!"}

    def history(self, memory_id: str) -> list[Reply]:
        versions, ended_at = [], None
        for version in self._store.versions(memory_id):
            events = self._store.client.scoped(version.scope).provenance(version.id).events
            moves = [event for event in events if "active" in (event.old, event.new)]
            if moves:
                versions.append(version)
                ended_at = moves[-1].at if moves[-1].new != "active" else None
        return list(shapes.history(versions, None if _active(versions) else ended_at))

    def reset(self) -> NoReturn:
        raise Unsupported("reset() is not supported: no agent may empty a tenant. Use delete_all().")

    def chat(self, query: str) -> NoReturn:
        raise Unsupported("chat() is not supported, by mem0 either.")

    def close(self) -> None:
        if self._owns_client:
            self._store.client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> NoReturn:
        if name in ("vector_store", "entity_store", "embedding_model", "db", "project"):
            raise Unsupported(f"Memory.{name} is not supported: Memdocket stores and embeds the memories.")
        raise AttributeError(f"'Memory' object has no attribute {name!r}")


def config_of(settings: Mapping[str, Any]) -> MemoryConfig:
    """The replaced settings are not validated, which would need their providers' packages."""
    config = MemoryConfig(**{name: settings[name] for name in settings.keys() - _REPLACED_SETTINGS})
    config.model_fields_set.update(settings.keys() & _REPLACED_SETTINGS)
    return config


def _added(proposed: list[Reply], results: list[values.WriteResult]) -> Reply:
    reply: Reply = {"results": []}
    for each, result in zip(proposed, results, strict=True):
        if result.outcome in (Outcome.ADMITTED, Outcome.DUPLICATE) and result.memory:
            event = "ADD" if result.outcome == Outcome.ADMITTED else "NONE"
            reply["results"].append(each | {"id": shapes.id_of(result.memory), "event": event})
        else:
            fate = "held" if result.outcome == Outcome.QUARANTINED else "refused"
            reply.setdefault(fate, []).append(shapes.not_added(each["memory"], result))
            # A program that was written for mem0 does not look for these.
            logger.warning("Memdocket %s a memory: %s", fate, ", ".join(result.codes))
    return reply


def _active(versions: list[values.Memory]) -> values.Memory | None:
    return next((each for each in reversed(versions) if each.status == "active"), None)


def _as_messages(messages: Any) -> list[dict[str, Any]]:
    if isinstance(messages, str):
        return [{"role": "user", "content": messages}]
    return [messages] if isinstance(messages, dict) else list(messages)


def _day(value: date | str | None) -> str | None:
    if value is None:
        return None
    try:
        return date.fromisoformat(str(value.date() if isinstance(value, datetime) else value)).isoformat()
    except ValueError:
        raise ValueError("expiration_date must be a valid date in YYYY-MM-DD format.") from None


def _check_reading(call: str, top_k: int, **options: Any) -> None:
    if misplaced := options.keys() & OWNERS:
        raise ValueError(
            f"Top-level entity parameters {misplaced} are not supported in {call}(). "
            "Use filters={'user_id': '...'} instead."
        )
    if not isinstance(top_k, int) or isinstance(top_k, bool) or top_k < 0:
        raise ValueError(f"Invalid top_k: {top_k}. Must be a non-negative integer.")
    if "limit" in options:  # mem0 1's name, which mem0 2 takes and ignores
        raise Unsupported(f"{call}(limit=...) is not supported, and mem0 ignores it. Use top_k.")
    _refuse(**options)


def _refuse(**options: Any) -> None:
    if used := [name for name, value in options.items() if value is not None and value is not False]:
        raise Unsupported(f"Not supported by Memdocket: {', '.join(used)}.")
