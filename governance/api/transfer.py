"""Leaving with everything."""

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from ninja import Query, Router
from pydantic import Field

from governance import inputs, transfer
from governance.api.replies import gives_text
from governance.api.requests import Request

router = Router()


class Selection(inputs.Input):
    subject: inputs.Label | None = Field(None, description="Only what is held on this person.")
    scope: inputs.LabelOrBlank | None = Field(
        None, description='With `subject`, where to look ("" for unscoped records); alone, all of the scope.'
    )


@router.get("/export", **gives_text(transfer.MEDIA_TYPE))
def export(request: Request, query: Query[Selection]) -> StreamingHttpResponse:
    """The tenant as JSON lines, for an admin or auditor. A file without its `end` line was cut short."""
    stream = transfer.export(actor=request.auth, subject=query.subject, scope=query.scope)
    disposition = content_disposition_header(True, f"memdocket-{request.auth.tenant.name}.jsonl")
    return StreamingHttpResponse(
        stream, content_type=transfer.MEDIA_TYPE, headers={"Content-Disposition": disposition}
    )
