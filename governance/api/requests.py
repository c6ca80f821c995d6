"""Reading a request: who sent it, its JSON, and the query fields that routes share."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from typing import Annotated, Any
from urllib.parse import parse_qsl

from django.http import HttpRequest
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic import AfterValidator, Field

from governance import inputs, limits
from governance.actions import clock_steps, throttle
from governance.api import binding
from governance.errors import Invalid, Malformed, NotFound
from governance.queries import actors, paging
from governance.queries.actors import Actor

_NAME = re.compile(inputs.NAME_PATTERN)


class Request(HttpRequest):
    auth: Actor


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Actor:
        clock_steps.settle()
        actor = actors.for_token(token)
        throttle.count_request(actor=actor)
        return actor


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        try:
            body = json.loads(request.body.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise Malformed(f"The body is not UTF-8, at byte {error.start}.") from None
        except ValueError as error:
            raise Malformed(f"The body is not valid JSON: {error}") from None
        except RecursionError:
            raise Malformed("The body is nested too deeply.") from None
        if not isinstance(body, dict):
            raise Invalid("The body must be a JSON object.")
        return body


def checked(view: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse what ninja lets through: unknown or undecodable query fields, ids that cannot be ids,
    and a bound token's calls outside its scope.
    """

    @wraps(view)
    def checked_view(request: HttpRequest, **arguments: Any) -> Any:
        fields = type(arguments["query"]).model_fields if "query" in arguments else {}
        known = {field.alias or name for name, field in fields.items()}
        for name, value in parse_qsl(request.META.get("QUERY_STRING", ""), True, errors="surrogateescape"):
            if name not in known:
                raise Invalid(f"{name[:80]}: unknown field")
            inputs.checked_text(name, value, limits.TEXT, blank=True)
        if not all(_NAME.fullmatch(part) for part in arguments.values() if isinstance(part, str)):
            raise NotFound("There is nothing with that id.")
        if (actor := getattr(request, "auth", None)) and actor.scope:
            arguments = binding.within_scope(view.__name__, arguments, actor)
        return view(request, **arguments)

    return checked_view


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("must lie between the years 1970 and 9998")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(_in_utc)]
Sequence = Annotated[int, Field(ge=0, lt=2**40)]


class Scoped(inputs.Input):
    scope: inputs.Label | None = None


class Paged(inputs.Input):
    limit: int = Field(paging.DEFAULT_LIMIT, ge=1, le=limits.PAGE)
    cursor: inputs.Label | None = None


class ScopedPage(Scoped, Paged):
    pass


class Reasoned(Scoped):
    reason: inputs.Reason | None = None
