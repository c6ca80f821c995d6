"""The OpenAPI document, as generators of clients need it."""

import json
from collections.abc import Iterator
from typing import Any

from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema


class DescribedAPI(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """openapi-typescript makes a field with a `default` required, so requests say theirs in words."""
        document = super().get_openapi_schema(**options)
        bodies = [each.get("requestBody") for path in document["paths"].values() for each in path.values()]
        for part in list(_parts(bodies, dict(document["components"]["schemas"]))):
            for field in part.get("properties", {}).values():
                if (default := field.pop("default", None)) is not None:
                    said = f"{field.get('description', '')} Default: {json.dumps(default)}."
                    field["description"] = said.strip()
        return document


def _parts(value: Any, unvisited: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        yield from _parts(unvisited.pop(value.get("$ref", "").rpartition("/")[2], None), unvisited)
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _parts(each, unvisited)
