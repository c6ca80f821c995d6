"""Certificates of erasure."""

from typing import Any

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from governance import inputs
from governance.api.replies import Listing, gives, listing, reply
from governance.api.requests import Request, ScopedPage
from governance.queries import erasures

router = Router()


class CertificateQuery(ScopedPage):
    subject: inputs.Label | None = Field(None, description="A whole name, an alias, or an erased scope.")


class Certificate(TypedDict):
    body: dict[str, Any]
    public_key: str
    signature: str
    inclusion: dict[str, Any]


class Check(TypedDict):
    name: str
    examined: int
    passed: bool
    at_fault: list[str]


class Verification(TypedDict):
    valid: bool
    checks: list[Check]


@router.get("/certificates", **gives(Listing[Certificate]))
def list_certificates(request: Request, query: Query[CertificateQuery]) -> HttpResponse:
    """Newest first."""
    page = erasures.certified(query.subject, actor=request.auth, **query.model_dump(exclude={"subject"}))
    return listing(page, erasures.certificate_of)


@router.get("/certificates/{id}", **gives(Certificate))
def read_certificate(request: Request, id: str) -> HttpResponse:
    return reply(erasures.certificate_of(erasures.find_certified(id, actor=request.auth)))


@router.get("/certificates/{id}/verification", **gives(Verification))
def verify_certificate(request: Request, id: str) -> HttpResponse:
    """Its signature and proof, and that the store is still as it says."""
    checks = erasures.verify_live(erasures.find_certified(id, actor=request.auth), actor=request.auth)
    return reply({"valid": all(check["passed"] for check in checks), "checks": checks})
