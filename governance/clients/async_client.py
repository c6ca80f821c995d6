"""`Client` for asyncio. Its methods are `Client`'s own, with their types and their documentation."""

import copy
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import partial, wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import httpx

from . import bridge
from .client import Client
from .connection import Connection

P = ParamSpec("P")
T = TypeVar("T")


def _awaited(
    method: Callable[Concatenate[Client, P], T],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await bridge.run(lambda: method(self._client, *args, **kwargs))

    return call


def _iterated(
    method: Callable[Concatenate[Client, P], Iterator[T]],
) -> Callable[Concatenate["AsyncClient", P], AsyncIterator[T]]:
    @wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        items = await bridge.run(lambda: method(self._client, *args, **kwargs))
        while following := await bridge.run(lambda: list(islice(items, 1))):
            yield following[0]

    return call


class _OnTheLoop(Client):
    def __init__(self, api: Connection, scope: str | None, owns_http: bool) -> None:
        self._api, self.scope, self._owns_http = api, scope, owns_http


class AsyncClient:
    """As `Client`, with `await`, and `async for` over lists. The tasks of one event loop may share one."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        scope: str | None = None,
        timeout: float = 30,
        max_retry_wait: float = 60,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        """Pass `http` for your own pool, proxy or TLS settings. It keeps its time-outs, and you close it."""
        api = Connection(http or httpx.AsyncClient(timeout=timeout), url, token, max_retry_wait)
        self._client: Client = _OnTheLoop(api, scope, owns_http=http is None)

    @property
    def scope(self) -> str | None:
        return self._client.scope

    def scoped(self, scope: str | None) -> Self:
        """The same connection, working within one customer or project."""
        return self._around(self._client.scoped(scope))

    async def narrowed(self, scope: str, *, ttl_seconds: float | None = None) -> Self:
        """As `scoped`, but with a token of its own, with which the server allows no other scope."""
        return self._around(await bridge.run(partial(self._client.narrowed, scope, ttl_seconds=ttl_seconds)))

    def _around(self, client: Client) -> Self:
        twin = copy.copy(self)
        twin._client = client
        return twin

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    # One line for each of `Client`'s methods: only so can a type checker see them.
    close = _awaited(Client.close)
    me = _awaited(Client.me)
    stats = _awaited(Client.stats)
    write = _awaited(Client.write)
    write_many = _awaited(Client.write_many)
    reserve = _awaited(Client.reserve)
    give_feedback = _awaited(Client.give_feedback)
    delete = _awaited(Client.delete)
    restore = _awaited(Client.restore)
    memory = _awaited(Client.memory)
    memories = _iterated(Client.memories)
    scopes = _iterated(Client.scopes)
    holders = _awaited(Client.holders)
    read = _awaited(Client.read)
    recall = _awaited(Client.recall)
    compiled = _awaited(Client.compiled)
    provenance = _awaited(Client.provenance)
    events = _iterated(Client.events)
    reads = _iterated(Client.reads)
    feedback = _awaited(Client.feedback)
    review = _awaited(Client.review)
    reviews = _iterated(Client.reviews)
    wait_for_decision = _awaited(Client.wait_for_decision)
    wait = _awaited(Client.wait)
    decide = _awaited(Client.decide)
    undo = _awaited(Client.undo)
    comment = _awaited(Client.comment)
    comments = _iterated(Client.comments)
    assign = _awaited(Client.assign)
    try_policy = _awaited(Client.try_policy)
    sources = _iterated(Client.sources)
    roll_back = _awaited(Client.roll_back)
    tokens = _iterated(Client.tokens)
    create_token = _awaited(Client.create_token)
    narrow_token = _awaited(Client.narrow_token)
    rotate_token = _awaited(Client.rotate_token)
    revoke_token = _awaited(Client.revoke_token)
    add_document = _awaited(Client.add_document)
    document = _awaited(Client.document)
    document_titled = _awaited(Client.document_titled)
    verify_receipts = _awaited(Client.verify_receipts)
    erase = _awaited(Client.erase)
    erasure = _awaited(Client.erasure)
    erasures = _iterated(Client.erasures)
    approve_erasure = _awaited(Client.approve_erasure)
    redact_erasure = _awaited(Client.redact_erasure)
    decline_erasure = _awaited(Client.decline_erasure)
    resume_erasure = _awaited(Client.resume_erasure)
    certificate = _awaited(Client.certificate)
    certificates = _iterated(Client.certificates)
    verify_certificate = _awaited(Client.verify_certificate)
    person = _awaited(Client.person)
    due_erasures = _iterated(Client.due_erasures)
    place_hold = _awaited(Client.place_hold)
    hold = _awaited(Client.hold)
    holds = _iterated(Client.holds)
    release_hold = _awaited(Client.release_hold)
    lift_erasure = _awaited(Client.lift_erasure)
    suggestions = _iterated(Client.suggestions)
    adopt_suggestion = _awaited(Client.adopt_suggestion)
    backtest = _awaited(Client.backtest)
    add_rule = _awaited(Client.add_rule)
    rule = _awaited(Client.rule)
    rules = _iterated(Client.rules)
    rule_verdicts = _iterated(Client.rule_verdicts)
    retire_rule = _awaited(Client.retire_rule)
    reopen_rule = _awaited(Client.reopen_rule)
    spot_check = _awaited(Client.spot_check)
    spot_checks = _iterated(Client.spot_checks)
    answer_spot_check = _awaited(Client.answer_spot_check)
    error_rates = _awaited(Client.error_rates)
    checkpoint = _awaited(Client.checkpoint)
    consistency_proof = _awaited(Client.consistency_proof)
    inclusion_proof = _awaited(Client.inclusion_proof)
    public_keys = _awaited(Client.public_keys)
    metrics = _awaited(Client.metrics)
    export = _awaited(Client.export)
