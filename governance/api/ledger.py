"""Checkpoints, proofs and public keys."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance import inputs
from governance.actions import checkpoint
from governance.api.replies import gives, gives_text, reply
from governance.api.requests import Request, Sequence
from governance.proofs.certificates import encode
from governance.queries import ledger

router = Router()


class Sizes(inputs.Input):
    old_size: Sequence = Field(alias="from")
    to: Sequence | None = None


class Position(inputs.Input):
    seq: Sequence
    size: Sequence | None = None


class Consistency(TypedDict):
    proof: list[str]


class Inclusion(TypedDict):
    entry: str
    index: int
    size: int
    proof: list[str]


class PublicKey(TypedDict):
    public_key: str
    verifier_key: str


class PublicKeys(TypedDict):
    keys: list[PublicKey]


@router.get("/ledger/checkpoint", **gives_text("text/plain"))
def read_checkpoint(request: Request) -> HttpResponse:
    """The log as it stands, as a C2SP signed note."""
    return HttpResponse(checkpoint.sign_checkpoint(actor=request.auth), "text/plain; charset=utf-8")


@router.get("/ledger/consistency", **gives(Consistency))
def prove_consistency(request: Request, query: Query[Sizes]) -> HttpResponse:
    """RFC 6962's proof that the log of size `to` extends the log of size `from`."""
    return reply(
        {"proof": list(map(encode, ledger.consistency(query.old_size, query.to, actor=request.auth)))}
    )


@router.get("/ledger/inclusion", **gives(Inclusion))
def prove_inclusion(request: Request, query: Query[Position]) -> HttpResponse:
    leaf, size, proof = ledger.inclusion(query.seq, query.size, actor=request.auth)
    return reply(
        {"entry": encode(leaf), "index": query.seq - 1, "size": size, "proof": list(map(encode, proof))}
    )


@router.get("/keys", auth=None, **gives(PublicKeys))
def list_keys(request: HttpRequest) -> HttpResponse:
    """The key that signs now, then the retired ones."""
    return reply({"keys": ledger.public_keys()})
