"""Tables and constraints, one file per concept. No workflow."""

from governance.models.account import Authenticator, AuthenticatorKind, SentForm, SignIn
from governance.models.base import UNSCOPED, Content, SealedRow, TenantRow
from governance.models.document import Document, DocumentContent, Sentence, SentenceContent
from governance.models.erasure import Erasure, ErasureContent, ErasureKind, ErasureStatus, Marker
from governance.models.event import Event, EventType, Note, NoteContent, Tally
from governance.models.index import IndexEntry, Posting, Refusal, StatusGroup, Vector
from governance.models.keyring import (
    KEYRING,
    Credential,
    ErasureRecord,
    KeptCheckpoint,
    KeptDecision,
    KeptKeys,
    KeyBackup,
    Keyring,
    RecordKey,
    Revocation,
    SigningKey,
    StrandedKeys,
)
from governance.models.learning import AutomaticVerdict, CheckAnswer, Decider, Draw, Rule, RuleStatus
from governance.models.ledger import Checkpoint, EventSpan, LedgerHead, TreeNode
from governance.models.legal_hold import HoldKind, LegalHold, LegalHoldContent
from governance.models.lift import Lift
from governance.models.memory import (
    Grounding,
    Memory,
    MemoryContent,
    Provenance,
    Reservation,
    Status,
    Subject,
    SubjectContent,
)
from governance.models.review import TRIPWIRES, Choice, Claim, Finding, FindingContent, Review, ReviewStatus
from governance.models.source import Source, Token, TokenUse
from governance.models.tenant import DEFAULT_TENANT, Installation, Membership, Role, Tenant
from governance.models.trust import TrustEntry, TrustLedger
from governance.models.webhook import Webhook, WebhookMessage

SEALED_MODELS: dict[str, type[SealedRow]] = {
    model.__name__.lower(): model  # type: ignore[type-abstract]
    for model in SealedRow.__subclasses__()
}

__all__ = [
    "DEFAULT_TENANT",
    "KEYRING",
    "SEALED_MODELS",
    "TRIPWIRES",
    "UNSCOPED",
    "Authenticator",
    "AuthenticatorKind",
    "AutomaticVerdict",
    "CheckAnswer",
    "Checkpoint",
    "Choice",
    "Claim",
    "Content",
    "Credential",
    "Decider",
    "Document",
    "DocumentContent",
    "Draw",
    "Erasure",
    "ErasureContent",
    "ErasureKind",
    "ErasureRecord",
    "ErasureStatus",
    "Event",
    "EventSpan",
    "EventType",
    "Finding",
    "FindingContent",
    "Grounding",
    "HoldKind",
    "IndexEntry",
    "Installation",
    "KeptCheckpoint",
    "KeptDecision",
    "KeptKeys",
    "KeyBackup",
    "Keyring",
    "LedgerHead",
    "LegalHold",
    "LegalHoldContent",
    "Lift",
    "Marker",
    "Membership",
    "Memory",
    "MemoryContent",
    "Note",
    "NoteContent",
    "Posting",
    "Provenance",
    "RecordKey",
    "Refusal",
    "Reservation",
    "Review",
    "ReviewStatus",
    "Revocation",
    "Role",
    "Rule",
    "RuleStatus",
    "SealedRow",
    "SentForm",
    "Sentence",
    "SentenceContent",
    "SignIn",
    "SigningKey",
    "Source",
    "Status",
    "StatusGroup",
    "StrandedKeys",
    "Subject",
    "SubjectContent",
    "Tally",
    "Tenant",
    "TenantRow",
    "Token",
    "TokenUse",
    "TreeNode",
    "TrustEntry",
    "TrustLedger",
    "Vector",
    "Webhook",
    "WebhookMessage",
]
