"""What a tool is: its fields are the arguments, its docstring teaches the model, and `run` does it."""

import inspect
import json
from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from mcp import types
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import to_jsonable_python

from .. import Client


def _decoded(value: Any) -> Any:
    """Some hosts send lists and objects as JSON strings. Only such fields are decoded: text stays text."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise ValueError("is a string, but not one of JSON") from None


def _listed(value: Any) -> Any:
    """One item may stand for a list of one."""
    if isinstance(value, str) and not value.lstrip().startswith("[") and value != "null":
        return [value] if value else None
    return _decoded(value)


Strings = Annotated[list[str] | None, BeforeValidator(_listed)]
Object = Annotated[dict[str, Any] | None, BeforeValidator(_decoded)]
Limit = Annotated[int, Field(ge=1, le=100, description="The most items to return.")]
Evidence = Annotated[
    str | None,
    Field(
        description="The words that support it, copied exactly from the user or source, in whole sentences."
    ),
]
Speaker = Annotated[str | None, Field(description='The name of whoever says "I" in the evidence.')]
IgnoredSource = Annotated[str | None, Field(exclude=True, description="Ignored: the token says who you are.")]
Acknowledgement = Annotated[
    bool, Field(description="Only when an erased person asks to be remembered again. A person reviews it.")
]


@dataclass(frozen=True)
class Reply:
    text: str  # enough to act on, since some hosts show a model nothing else
    data: dict[str, Any] | BaseModel
    is_error: bool = False
    advice: str = ""  # what the text says to do next, since other hosts show a model only the object

    @classmethod
    def failure(cls, code: str, message: str, **details: Any) -> "Reply":
        return cls(message, {"error": {**details, "code": code, "message": message}}, is_error=True)

    def result(self) -> types.CallToolResult:
        advice = {"advice": self.advice} if self.advice else {}
        return types.CallToolResult(
            content=[types.TextContent(text=self.text)],
            structured_content=advice | to_jsonable_python(self.data),
            is_error=self.is_error,
        )


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: ClassVar[str]
    advice: ClassVar[str] = ""  # follows the docstring in the description
    read_only: ClassVar[bool] = False
    destructive: ClassVar[bool] = False  # it can take an active memory out of use
    decides: ClassVar[bool] = False  # offered only to a token that may decide reviews

    scope: str | None = Field(
        None, description="The id of the customer or project, if memory is kept by one."
    )

    @abstractmethod
    def run(self, client: Client) -> Reply:
        """`client` works within `scope`."""

    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude={"scope"}, exclude_none=True)

    @classmethod
    def listing(cls, *, with_scope: bool) -> types.Tool:
        schema = cls.model_json_schema()
        for part in (schema, *schema["properties"].values()):
            del part["title"]  # a model pays for every token of a schema
        schema.pop("description", None)  # a tool that only renames another inherits its docstring
        scope = schema["properties"].pop("scope")
        if with_scope:
            schema["properties"]["scope"] = scope
        return types.Tool(
            name=cls.name,
            description=f"{inspect.getdoc(cls)}\n\n{cls.advice}".strip(),
            input_schema=schema,
            annotations=types.ToolAnnotations(
                read_only_hint=cls.read_only, destructive_hint=cls.destructive, open_world_hint=False
            ),
        )
