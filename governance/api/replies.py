"""Sending a reply. Routes describe its shape for OpenAPI; a test holds them to it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.http import HttpResponse
from pydantic import BaseModel
from pydantic_core import to_json
from typing_extensions import TypedDict

from governance.queries.paging import ItemT, Page

ShapeT = TypeVar("ShapeT")


class Listing(TypedDict, Generic[ShapeT]):
    items: list[ShapeT]
    next: str | None


class ProblemShape(BaseModel):
    type: str
    title: str
    status: int
    code: str
    detail: str


def reply(body: Any, status: int = 200) -> HttpResponse:
    return HttpResponse(to_json(body), "application/json", status)


def listing(page: Page[ItemT], render: Callable[[ItemT], Any]) -> HttpResponse:
    return reply({"items": [render(item) for item in page.items], "next": page.next})


def _problems() -> dict[str, Any]:
    content = {"application/problem+json": {"schema": ProblemShape.model_json_schema()}}
    return {"default": {"description": "A problem, as RFC 9457 describes.", "content": content}}


def gives(shape: Any, *statuses: int) -> dict[str, Any]:
    """The options of a route that answers with JSON of this shape, or with a problem."""
    return {"response": dict.fromkeys(statuses or (200,), shape), "openapi_extra": {"responses": _problems()}}


def gives_text(media_type: str) -> dict[str, Any]:
    text = {"description": "OK", "content": {media_type: {"schema": {"type": "string"}}}}
    return {"openapi_extra": {"responses": {200: text, **_problems()}}}
