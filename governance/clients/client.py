"""One method for each route of the HTTP API."""

import copy
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import IO, Any, Self, Unpack

import httpx

from . import values
from .connection import Connection, given, segment
from .errors import ApiError, ReviewTimeout, Unreachable
from .values import Document, Event, Memory, Review, WriteResult


class Client:
    """A token's view of a Memdocket server. Threads may share one.

    `url` and `token` default to MEMDOCKET_URL and MEMDOCKET_TOKEN. A request that gets no answer, or that
    the server asks to have sent later, is sent again for up to `max_retry_wait` seconds.
    However often it is sent, it takes effect once.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        scope: str | None = None,
        timeout: float = 30,
        max_retry_wait: float = 60,
        http: httpx.Client | None = None,
    ) -> None:
        """Pass `http` for your own pool, proxy or TLS settings. It keeps its time-outs, and you close it."""
        self._api = Connection(http or httpx.Client(timeout=timeout), url, token, max_retry_wait)
        self._owns_http = http is None
        self.scope = scope

    def scoped(self, scope: str | None) -> Self:
        """The same connection, working within one customer or project."""
        twin = copy.copy(self)
        twin.scope, twin._owns_http = scope, False
        return twin

    def narrowed(self, scope: str, *, ttl_seconds: float | None = None) -> Self:
        """As `scoped`, but with a token of its own, with which the server allows no other scope."""
        twin = self.scoped(scope)
        twin._api = self._api.with_token(self.narrow_token(scope, ttl_seconds=ttl_seconds).token)
        return twin

    def close(self) -> None:
        if self._owns_http:
            self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def me(self) -> values.Identity:
        return values.Identity(**self._api.get("/me"))

    def stats(self) -> values.Stats:
        return values.Stats(**self._get("/stats"))

    # Writing

    def write(self, text: str, **options: Unpack[values.WriteOptions]) -> WriteResult:
        """Propose a memory. Held, stale and refused are outcomes, not exceptions."""
        return WriteResult(**self._api.post("/memories", **self._in_scope({"text": text, **options})))

    def write_many(self, writes: Iterable[values.Write]) -> list[WriteResult]:
        """Up to 1,000 writes, with one result each, in order.

        What the server's models do not reach within the time-out goes in further requests. If one of
        those fails, the earlier writes are stored, and sending them again gives `duplicate`.
        """
        batch = [self._in_scope(write) for write in writes]
        results: dict[int, WriteResult] = {}
        left = list(range(len(batch)))
        while True:
            answer = self._api.post("/memories/batch", writes=[batch[at] for at in left])
            results |= {at: WriteResult(**each) for at, each in zip(left, answer["results"], strict=True)}
            unreached = [
                at for at in left if results[at].memory is None and results[at].codes == ["not_judged"]
            ]
            if len(unreached) in (0, len(left)):
                return list(results.values())
            left = unreached

    def reserve(
        self, key: str, *, ttl_seconds: float | None = None, audience: str | None = None
    ) -> values.Reservation:
        answer = self._post("/reservations", key=key, ttl_seconds=ttl_seconds, audience=audience)
        return values.Reservation(**answer)

    def give_feedback(self, memory: str, action: values.FeedbackAction, reason: str = "") -> Memory:
        return Memory(**self._post(f"/memories/{segment(memory)}/feedback", action=action, reason=reason))

    def delete(self, memory: str, reason: str = "") -> Memory:
        return Memory(**self._post(f"/memories/{segment(memory)}/delete", reason=reason))

    def restore(self, memory: str, reason: str = "") -> Memory:
        return Memory(**self._post(f"/memories/{segment(memory)}/restore", reason=reason))

    # Reading

    def memory(self, memory: str) -> Memory:
        return Memory(**self._get(f"/memories/{segment(memory)}"))

    def memories(self, *, limit: int | None = None, **where: Unpack[values.MemoryFilter]) -> Iterator[Memory]:
        metadata = where.get("metadata")
        query = {**where, "metadata": json.dumps(metadata) if metadata else None}
        return (Memory(**each) for each in self._api.items("/memories", limit, scope=self.scope, **query))

    def scopes(self, prefix: str | None = None, *, limit: int | None = None) -> Iterator[str]:
        """The scopes that have an active memory which this token may read."""
        return self._api.items("/scopes", limit, prefix=prefix)

    def holders(self, key: str) -> list[Memory]:
        """The active memories under a key, best first: this scope's if it has any, else the unscoped."""
        found = list(self.memories(key=key))
        # A bound token has a scope that this client was never told, and is shown no other.
        scope = self.scope or (self.me().scope if any(each.scope for each in found) else None)
        own = [each for each in found if each.scope == scope]
        return own or [each for each in found if each.scope is None]

    def read(self, key: str) -> Memory | None:
        return next(iter(self.holders(key)), None)

    def recall(
        self,
        query: str,
        *,
        limit: int | None = None,
        subjects: list[str] | None = None,
        rerank: bool | None = None,
        **where: Unpack[values.Filter],
    ) -> values.Recall:
        reply = self._post("/recall", query=query, limit=limit, subjects=subjects, rerank=rerank, **where)
        return values.Recall(**reply)

    def compiled(self, max_bytes: int | None = None) -> str:
        return self._api.get_text("/compiled", max_bytes=max_bytes, scope=self.scope)

    def provenance(self, memory: str) -> values.Provenance:
        return values.Provenance(**self._get(f"/memories/{segment(memory)}/provenance"))

    def events(self, *, limit: int | None = None, **where: Unpack[values.EventFilter]) -> Iterator[Event]:
        return (Event(**each) for each in self._api.items("/events", limit, scope=self.scope, **where))

    def reads(self, *, limit: int | None = None, **where: Unpack[values.ReadFilter]) -> Iterator[values.Read]:
        """Who read what, newest first, for an admin or auditor."""
        return (values.Read(**each) for each in self._api.items("/reads", limit, **where))

    def feedback(self, window: str = "24h") -> values.Feedback:
        """The counts cover the whole window; the events are its latest."""
        return values.Feedback(**self._get("/feedback", window=window))

    # Reviews and trust

    def review(self, review: str) -> Review:
        return Review(**self._get(f"/reviews/{segment(review)}"))

    def reviews(
        self, status: str = "open", *, assignee: str | None = None, limit: int | None = None
    ) -> Iterator[Review]:
        found = self._api.items("/reviews", limit, status=status, assignee=assignee, scope=self.scope)
        return (Review(**each) for each in found)

    def wait_for_decision(self, review: str, *, timeout: float = 300, interval: float = 2) -> Review:
        """The review once it is decided or withdrawn. Raises `ReviewTimeout` if it is still open.

        A server that is away for a part of that time does not end the wait.
        """
        deadline = time.monotonic() + timeout
        while True:
            try:
                if (found := self.review(review)).status != "open":
                    return found
            except (Unreachable, ApiError) as error:
                if time.monotonic() >= deadline or (isinstance(error, ApiError) and not error.retry_after):
                    raise
            else:
                if time.monotonic() >= deadline:
                    raise ReviewTimeout(f"Review {review} is still open after {timeout:g} seconds.")
            self._api.sleep(max(min(interval, deadline - time.monotonic()), 0))

    def wait(self, write: WriteResult | str, *, timeout: float = 300, interval: float = 2) -> values.Settled:
        """What becomes of a write, given its result or its review's id. Only a held one takes any time."""
        client = self
        if isinstance(write, WriteResult):
            if write.review is None:
                accepted = write.outcome in (values.Outcome.ADMITTED, values.Outcome.DUPLICATE)
                memory = write.memory if accepted else None
                return values.Settled(accepted=accepted, memory=memory, review=None)
            client, write = self.scoped(write.memory.scope if write.memory else self.scope), write.review
        review = client.wait_for_decision(write, timeout=timeout, interval=interval)
        if not (review.decision and review.decision.choice in ("new", "both", "edit")):
            return values.Settled(accepted=False, memory=None, review=review)
        successor = review.memory.superseded_by  # the reviewer's rewrite, or one that said the same
        memory = client.memory(successor) if successor else review.memory
        return values.Settled(accepted=True, memory=memory, review=review)

    def decide(
        self, review: str, choice: values.Choice, *, version: str, reason: str = "", text: str | None = None
    ) -> Review:
        path = f"/reviews/{segment(review)}/decision"
        return Review(**self._post(path, choice=choice, version=version, reason=reason, text=text))

    def undo(self, review: str, reason: str = "", *, version: str | None = None) -> Review:
        return Review(**self._post(f"/reviews/{segment(review)}/undo", reason=reason, version=version))

    def comment(self, review: str, text: str) -> values.Comment:
        """For the other reviewers. No agent reads it."""
        return values.Comment(**self._post(f"/reviews/{segment(review)}/comments", text=text))

    def comments(self, review: str, *, limit: int | None = None) -> Iterator[values.Comment]:
        found = self._api.items(f"/reviews/{segment(review)}/comments", limit, scope=self.scope)
        return (values.Comment(**each) for each in found)

    def assign(self, review: str, user: str | None) -> Review:
        """To a reviewer or admin of the console, or to nobody."""
        return Review(**self._post(f"/reviews/{segment(review)}/assign", user=user))

    def try_policy(
        self,
        settings: Mapping[str, Any],
        *,
        source: str | None = None,
        prefix: str | None = None,
        days: float | None = None,
        limit: int | None = None,
    ) -> values.PolicyTrial:
        """What the latest writes would have come to under these settings. Nothing is saved."""
        found = self._api.post(
            "/policy/trial", settings=dict(settings), source=source, prefix=prefix, days=days, limit=limit
        )
        return values.PolicyTrial(**found)

    def sources(self, *, limit: int | None = None) -> Iterator[values.Source]:
        return (values.Source(**each) for each in self._api.items("/sources", limit))

    def roll_back(
        self, source: str, since: datetime, reason: str = "", *, dry_run: bool = False, suspend: bool = False
    ) -> values.Rollback:
        path = f"/sources/{segment(source)}/rollback"
        return values.Rollback(
            **self._api.post(path, since=since, reason=reason, dry_run=dry_run, suspend=suspend)
        )

    def tokens(self, *, limit: int | None = None) -> Iterator[values.Token]:
        return (values.Token(**each) for each in self._api.items("/tokens", limit))

    def create_token(
        self,
        source: str,
        *,
        role: str = "agent",
        groups: Iterable[str] = (),
        scope: str | None = None,
        ttl_seconds: float | None = None,
        label: str | None = None,
    ) -> values.Token:
        """For admins. Its secret is shown only here. A scoped client's are bound to its scope."""
        terms = given({"scope": scope, "ttl_seconds": ttl_seconds, "label": label})
        return values.Token(**self._post("/tokens", source=source, role=role, groups=list(groups), **terms))

    def narrow_token(self, scope: str, *, ttl_seconds: float | None = None) -> values.NarrowedToken:
        """A token to hand to one conversation: this source, one scope, and an hour unless you say."""
        return values.NarrowedToken(**self._api.post("/tokens/narrow", scope=scope, ttl_seconds=ttl_seconds))

    def rotate_token(self, token_id: str) -> values.Token:
        """Revoke a token and issue its successor, whose secret is shown only here."""
        return values.Token(**self._api.post(f"/tokens/{segment(token_id)}/rotate"))

    def revoke_token(self, token_id: str) -> values.Token:
        return values.Token(**self._api.post(f"/tokens/{segment(token_id)}/revoke"))

    # Documents and erasure

    def add_document(
        self, text: str, *, title: str | None = None, origin: str | None = None, audience: str | None = None
    ) -> Document:
        return Document(**self._post("/documents", text=text, title=title, origin=origin, audience=audience))

    def document(self, document: str) -> Document:
        return Document(**self._get(f"/documents/{segment(document)}"))

    def document_titled(self, title: str) -> Document | None:
        """The latest document that this source stored under the title, in this scope."""
        found = self._get("/document-titles", title=title)["document"]
        return Document(**found) if found else None

    def verify_receipts(self) -> values.ReceiptCheck:
        return values.ReceiptCheck(**self._post("/receipts/verify"))

    def erase(
        self,
        subject: str | None = None,
        *,
        dry_run: bool = False,
        previewed: str | None = None,
        request_only: bool = False,
        wait: bool = True,
        **target: Unpack[values.TargetOptions],
    ) -> values.Erasure:
        """An admin's token erases, for good. An agent's asks an admin to, and so does `request_only`.

        With `previewed`, a dry run's `fingerprint`, exactly its records go, or none.
        """
        how = {"dry_run": dry_run, "previewed": previewed, "request_only": request_only, "wait": wait}
        return values.Erasure(**self._post("/erasures", subject=subject, **how, **given(target)))

    def erasure(self, erasure: str) -> values.ErasureRecord:
        return values.ErasureRecord(**self._api.get(f"/erasures/{segment(erasure)}"))

    def erasures(
        self, status: str | None = None, *, limit: int | None = None
    ) -> Iterator[values.ErasureRecord]:
        """Newest first. Those that wait for an admin are "requested"."""
        return (values.ErasureRecord(**each) for each in self._api.items("/erasures", limit, status=status))

    def approve_erasure(
        self,
        erasure: str,
        target: values.Target | None = None,
        *,
        previewed: str | None = None,
        wait: bool = True,
    ) -> values.Erasure:
        """`target` replaces the request's own, to add a scope or ids."""
        path = f"/erasures/{segment(erasure)}/approve"
        return values.Erasure(**self._api.post(path, target=target, previewed=previewed, wait=wait))

    def redact_erasure(self, erasure: str) -> values.ErasureRecord:
        """Erase a closed one's reasons and, if it was declined, its name."""
        return values.ErasureRecord(**self._api.post(f"/erasures/{segment(erasure)}/redact"))

    def decline_erasure(self, erasure: str, reason: str = "") -> values.ErasureRecord:
        return values.ErasureRecord(**self._api.post(f"/erasures/{segment(erasure)}/decline", reason=reason))

    def resume_erasure(self, erasure: str) -> values.ErasureRecord:
        """Go on with one that was cut short, or probe a failed one again."""
        return values.ErasureRecord(**self._api.post(f"/erasures/{segment(erasure)}/resume"))

    def certificate(self, certificate: str) -> dict[str, Any]:
        return dict(self._api.get(f"/certificates/{segment(certificate)}"))

    def certificates(
        self, subject: str | None = None, *, limit: int | None = None
    ) -> Iterator[dict[str, Any]]:
        return self._api.items("/certificates", limit, subject=subject, scope=self.scope)

    def verify_certificate(self, certificate: str) -> values.Verification:
        """The server's check of its signature and proof, and that the store is still as it says."""
        return values.Verification(**self._api.get(f"/certificates/{segment(certificate)}/verification"))

    # The privacy desk

    def person(
        self,
        subject: str | None = None,
        *,
        scope: str | None = None,
        aliases: list[str] | None = None,
        subject_id: str | None = None,
    ) -> values.Person:
        """All that is held on a name, or on the person whose scope it is."""
        who = given({"subject": subject, "scope": scope, "aliases": aliases, "subject_id": subject_id})
        return values.Person(**self._post("/people/lookup", **who))

    def due_erasures(
        self, *, overdue: bool = False, limit: int | None = None
    ) -> Iterator[values.ErasureRecord]:
        """Open requests in the order in which they fall due, or only the overdue."""
        found = self._api.items("/erasures", limit, due="overdue" if overdue else "first")
        return (values.ErasureRecord(**each) for each in found)

    def place_hold(
        self,
        subject: str | None = None,
        *,
        reason: str,
        scope: str | None = None,
        memory: str | None = None,
        aliases: list[str] | None = None,
    ) -> values.LegalHold:
        """Keep a person, a scope or a memory from erasure and retention."""
        held = given({"subject": subject, "scope": scope, "memory": memory, "aliases": aliases})
        return values.LegalHold(**self._post("/holds", reason=reason, **held))

    def hold(self, hold: str) -> values.LegalHold:
        return values.LegalHold(**self._api.get(f"/holds/{segment(hold)}"))

    def holds(self, status: str | None = None, *, limit: int | None = None) -> Iterator[values.LegalHold]:
        """Newest first. `status` is "active" or "released"."""
        return (values.LegalHold(**each) for each in self._api.items("/holds", limit, status=status))

    def release_hold(self, hold: str, reason: str = "") -> values.LegalHold:
        return values.LegalHold(**self._api.post(f"/holds/{segment(hold)}/release", reason=reason))

    def lift_erasure(self, erasure: str, reason: str) -> values.Lift:
        """The person may be remembered again. Nothing erased returns."""
        return values.Lift(**self._api.post(f"/erasures/{segment(erasure)}/lift", reason=reason))

    # Rules and spot checks

    def suggestions(self) -> Iterator[values.Suggestion]:
        """Rules that people's decisions bear out, each with its backtest."""
        return (values.Suggestion(**each) for each in self._api.get("/policy/suggestions")["items"])

    def adopt_suggestion(self, suggestion: str) -> values.Rule:
        return values.Rule(**self._api.post(f"/policy/suggestions/{segment(suggestion)}/adopt"))

    def backtest(
        self, source: str, reasons: list[str], choice: values.Choice, **terms: Unpack[values.RuleOptions]
    ) -> values.Backtest:
        """How a rule would have agreed with people. Nothing is stored."""
        return values.Backtest(
            **self._api.post("/policy/backtest", source=source, reasons=reasons, choice=choice, **terms)
        )

    def add_rule(
        self, source: str, reasons: list[str], choice: values.Choice, **terms: Unpack[values.RuleOptions]
    ) -> values.Rule:
        return values.Rule(
            **self._api.post("/policy/rules", source=source, reasons=reasons, choice=choice, **terms)
        )

    def rule(self, rule: str) -> values.Rule:
        return values.Rule(**self._api.get(f"/policy/rules/{segment(rule)}"))

    def rules(self, status: str | None = None, *, limit: int | None = None) -> Iterator[values.Rule]:
        """Newest first. `status` is "active", "retired" or "stopped"."""
        return (values.Rule(**each) for each in self._api.items("/policy/rules", limit, status=status))

    def rule_verdicts(self, rule: str, *, limit: int | None = None) -> Iterator[values.AutomaticVerdict]:
        """What it settled, newest first."""
        found = self._api.items(f"/policy/rules/{segment(rule)}/verdicts", limit)
        return (values.AutomaticVerdict(**each) for each in found)

    def retire_rule(self, rule: str, reason: str = "") -> values.Rule:
        return values.Rule(**self._api.post(f"/policy/rules/{segment(rule)}/retire", reason=reason))

    def reopen_rule(self, rule: str, *, since: datetime | None = None) -> values.Reopened:
        """Send what a retired or stopped rule settled to the queue. While `more` is true, call again."""
        return values.Reopened(**self._api.post(f"/policy/rules/{segment(rule)}/reopen", since=since))

    def spot_check(self, check: str) -> values.AutomaticVerdict:
        return values.AutomaticVerdict(**self._api.get(f"/spot-checks/{segment(check)}"))

    def spot_checks(
        self, status: str = "open", *, limit: int | None = None
    ) -> Iterator[values.AutomaticVerdict]:
        """Newest first. `status` is "open", "right" or "wrong"."""
        return (values.AutomaticVerdict(**e) for e in self._api.items("/spot-checks", limit, status=status))

    def answer_spot_check(
        self, check: str, answer: str, *, choice: values.Choice | None = None, reason: str = ""
    ) -> values.AutomaticVerdict:
        """`answer` is "right" or "wrong". A wrong verdict is put right by `choice`, or goes to the queue."""
        path = f"/spot-checks/{segment(check)}/answer"
        return values.AutomaticVerdict(**self._api.post(path, answer=answer, choice=choice, reason=reason))

    def error_rates(self, days: int = 30) -> dict[str, values.ErrorRate]:
        """By decider: "rule", "trust" and "model"."""
        return {by: values.ErrorRate(**rate) for by, rate in self._api.get("/error-rates", days=days).items()}

    # Auditing and operating

    def checkpoint(self) -> str:
        return self._api.get_text("/ledger/checkpoint")

    def consistency_proof(self, old_size: int, size: int | None = None) -> list[str]:
        """Hashes in base64, which prove that the log of `size` extends that of `old_size` (RFC 6962)."""
        return list(self._api.get("/ledger/consistency", **{"from": old_size, "to": size})["proof"])

    def inclusion_proof(self, seq: int, size: int | None = None) -> values.Inclusion:
        return values.Inclusion(**self._api.get("/ledger/inclusion", seq=seq, size=size))

    def public_keys(self) -> list[values.PublicKey]:
        """The key that signs now, then the retired ones."""
        return [values.PublicKey(**each) for each in self._api.get("/keys")["keys"]]

    def metrics(self) -> str:
        return self._api.get_text("/metrics")

    def export(self, file: IO[bytes], *, subject: str | None = None) -> None:
        """Stream the tenant into a binary file, or only what is held on `subject` or in the scope."""
        self._api.download("/export", file, subject=subject, scope=self.scope)

    def _in_scope(self, write: Mapping[str, Any]) -> dict[str, Any]:
        return given({"scope": None if write.get("shared") else self.scope}) | given(write)

    def _get(self, path: str, **query: Any) -> Any:
        return self._api.get(path, scope=self.scope, **query)

    def _post(self, path: str, /, **fields: Any) -> Any:
        return self._api.post(path, **{"scope": self.scope} | fields)
