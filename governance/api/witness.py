"""The witness's route. Like the probes it belongs to no tenant, and takes no tenant's token."""

from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST
from pydantic import Field, ValidationError

from governance import home, inputs
from governance.actions import witnessing
from governance.api import problems
from governance.api.replies import reply
from governance.errors import Invalid, Unauthenticated
from governance.proofs import statements
from governance.proofs.certificates import encode


class Look(inputs.Input):
    nonce: str = Field(pattern=f"^{statements.NONCE}$")
    last: str | None = None


@require_POST
def look(request: HttpRequest) -> HttpResponse:
    try:
        _require_token(request)
        asked = _parsed(request)
        answer = witnessing.answer(asked.nonce, asked.last)
    except Exception as error:
        problem = problems.problem_of(error)
        if problem.status >= 500:
            problem.message = "The logs cannot be read."  # the cause may name hosts, and anyone can ask here
        return problems.respond(problem)
    proofs = {alias: list(map(encode, proof)) for alias, proof in answer.proofs.items()}
    return reply({"statement": answer.statement, "proofs": proofs, "handovers": answer.handovers})


def _require_token(request: HttpRequest) -> None:
    wanted = home.setting("MEMDOCKET_WITNESS_TOKEN")
    if wanted and not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {wanted}"):
        raise Unauthenticated("This server answers only a witness that has its MEMDOCKET_WITNESS_TOKEN.")


def _parsed(request: HttpRequest) -> Look:
    try:
        return Look.model_validate_json(request.body)
    except ValidationError:
        raise Invalid("Send a JSON object with `nonce`, 32 hex digits, and perhaps `last`.") from None
