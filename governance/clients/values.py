"""What the client sends and returns. Fields that a newer server adds are kept."""

import datetime as dt
from enum import StrEnum
from typing import Any, Literal, Required, TypedDict

from pydantic import BaseModel, ConfigDict, Field

Choice = Literal["new", "old", "both", "neither", "edit"]
FeedbackAction = Literal["important", "unimportant", "pin", "unpin", "archive", "restore"]


class WriteOptions(TypedDict, total=False):
    key: str | None
    subjects: list[str] | None
    evidence: str | None
    speaker: str | None
    document: str | None
    scope: str | None
    shared: bool | None
    category: str | None
    tags: list[str] | None
    metadata: dict[str, Any] | None
    importance: float | None
    ttl_seconds: float | None
    date: dt.date | str | None
    source_kind: str | None
    audience: str | None
    supersedes: list[str] | None
    arbitration: Literal["trust", "manual"] | None
    reservation: str | None
    acknowledge_erasure: bool
    dry_run: bool


class Write(WriteOptions, total=False):
    text: Required[str]


class RuleOptions(TypedDict, total=False):
    against: Literal["own", "others", "any"]
    category: str | None  # at most one of these four
    kind: str | None
    key: str | None
    key_prefix: str | None


class TargetOptions(TypedDict, total=False):
    aliases: list[str] | None
    subject_id: str | None  # one of the candidates of an ambiguous name
    scope: str | None
    whole_scope: bool
    memory: str | None
    document: str | None
    include: list[str] | None  # ids from a preview's `possible`
    reason: str


class Target(TargetOptions, total=False):
    subject: str


class Filter(TypedDict, total=False):
    tags: list[str] | None  # all of them
    category: str | None
    metadata: dict[str, Any] | None
    date_from: dt.date | str | None
    date_to: dt.date | str | None


class MemoryFilter(Filter, total=False):
    key: str | None
    subject: str | None
    source: str | None
    status: str
    q: str | None
    as_of: dt.datetime | None


class EventFilter(TypedDict, total=False):
    key: str | None
    type: str | None
    actor: str | None
    after: int | None


class ReadFilter(TypedDict, total=False):
    memory: str | None
    actor: str | None
    subject: str | None
    scope: str | None
    reader: str | None


class Value(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)


class Identity(Value):
    source: str
    role: str
    tenant: str
    groups: list[str]
    scope: str | None = None  # the one that the token is bound to
    expires_at: dt.datetime | None = None
    judge: str = "rules"  # or "models"
    notice: str | None = None  # on rules alone: why, and what is lost


class Stats(Value):
    memories: dict[str, int]  # by status
    open_reviews: int
    documents: int


class Receipt(Value):
    document: str
    sha256: str | None  # destroyed by the document's first redaction
    byte_start: int
    byte_end: int
    root: str
    proofs: list[Any]


class Support(Value):
    model: str
    score: float


class Memory(Value):
    id: str
    key: str | None
    text: str | None  # None once erased
    status: str
    subjects: list[str]
    source: str
    source_kind: str | None
    tenant: str
    provenance: str
    scope: str | None
    category: str | None
    tags: list[str]
    metadata: dict[str, Any]
    audience: str
    importance: float
    score: float
    pinned: bool
    date: dt.date | None
    created_at: dt.datetime
    expires_at: dt.datetime | None
    supersedes: list[str]
    superseded_by: str | None = None
    grounding: str
    support: Support | None = None  # for `grounded_model`
    disputed: bool = False
    receipt: Receipt | None
    evidence: str | None
    speaker: str | None


class Outcome(StrEnum):
    ADMITTED = "admitted"
    DUPLICATE = "duplicate"
    QUARANTINED = "quarantined"
    OUTRANKED = "outranked"
    STALE = "stale"
    REFUSED = "refused"


class Reason(Value):
    code: str
    message: str
    words: list[str] = []
    hint: str | None = None
    model: str | None = None
    model_score: float | None = None


class WriteResult(Value):
    outcome: Outcome
    memory: Memory | None
    review: str | None
    rule: str | None = None  # the one that settled it
    reasons: list[Reason]
    current: list[Memory]

    @property
    def codes(self) -> list[str]:
        return [reason.code for reason in self.reasons]


class Decision(Value):
    choice: Choice
    reason: str | None = None


class Review(Value):
    id: str
    status: str
    version: str
    reasons: list[Reason]
    memory: Memory
    rivals: list[Memory]
    rival_count: int
    decision: Decision | None
    assignee: str | None = None


class Comment(Value):
    seq: int
    author: str
    at: dt.datetime
    text: str | None  # None once erased


class Read(Value):
    at: dt.datetime
    actor: str
    reader: str
    token: str | None
    kind: str
    route: str
    memories: list[str]
    documents: list[str]
    everything: bool


class TrialExample(Value):
    memory: str
    source: str
    text: str
    reasons: list[str]


class TrialChange(Value):
    was: str
    would_be: str
    count: int
    rejected: int  # of them, by a person
    examples: list[TrialExample]


class TrialUnknown(Value):
    code: str
    count: int
    message: str


class PolicyTrial(Value):
    tried: int
    since: dt.datetime | None
    cut_short: bool
    was: dict[str, int]  # by outcome
    would_be: dict[str, int]
    changes: list[TrialChange]
    unknown: list[TrialUnknown]
    assumed: list[str]


class Settled(Value):
    """The end of a write. `memory` is what stands for it, which may be a reviewer's rewrite."""

    accepted: bool
    memory: Memory | None  # None unless it was accepted
    review: Review | None  # None if it was never held


class Event(Value):
    seq: int
    at: dt.datetime
    type: str
    memory: str | None
    old: Any
    new: Any
    actor: str
    reason: str | None


class Provenance(Value):
    memory: Memory
    events: list[Event]


class Feedback(Value):
    events: list[Event]
    total_count: int
    signal_counts: dict[str, int]


class Reservation(Value):
    token: str
    expires_at: dt.datetime
    current: list[Memory]


class Why(Value):
    """Why a result ranks where it does."""

    words: float
    meaning: float | None
    reranker: float | None
    identifiers: list[str]
    subject: str | None
    context: float
    reader: float | None
    unconfirmed: list[str]


class Hit(Value):
    memory: Memory
    score: float
    why: Why


class Abstention(Value):
    code: str
    message: str
    known: list[str]


class Recall(Value):
    results: list[Hit]
    abstained: Abstention | None
    searched_by: str
    partial: str | None


class Source(Value):
    """An agent is not told another source's volume of writes."""

    name: str
    trust: float
    writes: int | None
    wins: int | None
    losses: int | None
    tombstones: int | None
    quarantines: int | None


class Rollback(Value):
    withdrawn: list[str]
    restored: list[str]
    held: list[str]
    reverted: list[str]


class Token(Value):
    id: str
    source: str
    role: str
    groups: list[str]
    created_at: dt.datetime
    revoked_at: dt.datetime | None
    token: str | None = Field(repr=False)  # the secret, only when it is issued
    label: str | None = None
    scope: str | None = None
    state: str = "live"  # or "revoked" or "expired"
    expires_at: dt.datetime | None = None
    last_used_at: dt.datetime | None = None  # to the minute


class NarrowedToken(Value):
    token: str = Field(repr=False)
    scope: str
    role: str
    expires_at: dt.datetime


class Sentence(Value):
    text: str | None  # None once redacted
    leaf: str


class Document(Value):
    id: str
    root: str
    sha256: str | None = None
    sentences: list[Sentence] = []  # only `Client.document` fills it


class ReceiptCheck(Value):
    checked: int
    failed: list[str]


class Possible(Value):
    id: str
    kind: str
    text: str
    why: str
    explanation: str = ""


class Erasure(Value):
    """Without a certificate, it is a preview or a request that waits for an admin."""

    id: str | None = None
    status: str = "preview"
    certificate: dict[str, Any] | None = None  # left as it came, since it is signed
    subject_salt: str | None = None
    fingerprint: str | None = None  # these four are a preview's
    counts: dict[str, int] = {}
    memories: list[str] = []
    possible: list[Possible] = []
    holds: list[str] = []  # the legal holds that would stop it


class Check(Value):
    name: str
    examined: int
    passed: bool
    at_fault: list[str] = []


class FirstApproval(Value):
    by: str
    at: dt.datetime
    reason: str | None


class ErasureRecord(Value):
    id: str
    kind: str
    status: str
    target: dict[str, Any] | None  # None once it is carried out
    reason: str | None
    requested_by: str
    requested_at: dt.datetime
    due_at: dt.datetime | None = None
    overdue: bool = False
    lifted_at: dt.datetime | None = None
    decided_by: str | None
    decided_at: dt.datetime | None
    first_approval: FirstApproval | None = None  # of two admins
    progress: dict[str, int] | None = None  # `done` and `total`, while a large one is applied
    checks: list[Check]


class LegalHold(Value):
    id: str
    kind: str
    status: str
    subject: str | None  # these three are destroyed at its release
    aliases: list[str]
    scope: str | None
    memory: str | None
    reason: str | None
    placed_by: str
    placed_at: dt.datetime
    released_by: str | None
    released_at: dt.datetime | None
    release_reason: str | None


class RuleTerms(Value):
    description: str
    source: str
    reasons: list[str]
    against: str
    choice: Choice
    category: str | None
    kind: str | None
    key: str | None
    key_prefix: str | None


class Backtest(RuleTerms):
    matched: int
    agreed: int
    disagreeing: list[str]  # reviews


class Suggestion(Backtest):
    id: str


class ErrorRate(Value):
    checked: int
    wrong: int
    rate: float | None
    low: float  # of its 95% interval
    high: float


class Rule(RuleTerms):
    id: str
    status: str
    learnt: bool
    watched: bool
    settled: int
    checks: ErrorRate
    added_by: str
    added_at: dt.datetime
    ended_by: str | None
    ended_at: dt.datetime | None


class Reopened(Value):
    reopened: int
    left: int
    more: bool


class AutomaticVerdict(Value):
    id: str
    decider: str
    rule: str | None
    choice: Choice
    at: dt.datetime
    memory: Memory
    rivals: list[Memory]
    answer: str | None
    answered_by: str | None
    reason: str | None
    review: str | None  # once it is reopened
    review_status: str | None


class Lift(Value):
    id: str  # the erasure's
    lifted_by: str
    lifted_at: dt.datetime
    also_lifted: list[str]
    still_refused_by: list[str]


class Person(Value):
    """Lists of strings hold ids."""

    subject: str | None
    scope: str | None
    memories: list[str]
    documents: list[str]
    mentioned_in: list[str]
    possible: list[str]
    written_by: dict[str, int]
    requests: list[str]
    holds: list[LegalHold]
    certificates: list[str]


class Verification(Value):
    valid: bool
    checks: list[Check]


class Inclusion(Value):
    """The leaf and the hashes are in base64."""

    entry: str
    index: int
    size: int
    proof: list[str]


class PublicKey(Value):
    public_key: str
    verifier_key: str
