"""The knowledge graph of the MCP reference memory server: a memory for each observation and relation."""

from collections.abc import Iterable
from typing import Any

from governance.transfer import files, values
from governance.transfer.rows import BadRow, Draft, Extras, Row, Rows


def is_part(item: dict[str, Any] | None) -> bool:
    return item is not None and values.word(item.get("type")) in ("entity", "relation")


def read_lines(file: files.File, extras: Extras) -> Rows:
    for number, line in enumerate(files.lines(file), 1):
        if item := files.json_object(line):
            yield from _rows(number, item)
        elif line.strip():
            yield Row(number, message="The line is damaged: it is not one whole JSON object.")


def read_lists(file: files.File, extras: Extras, paths: Iterable[str]) -> Rows:
    """As `read_graph` returns it, or as one list."""
    items = (item for path in paths for item in files.json_items(file, path))
    for number, item in enumerate(items, 1):
        yield from _rows(number, item)


def _rows(number: int, item: Any) -> list[Row]:
    try:
        part = values.fields_of(item)
        kind = values.word(part.get("type") or ("relation" if "from" in part else "entity"))
        if kind not in ("entity", "relation"):
            raise BadRow("type: must be entity or relation")
        drafts = _observations(part) if kind == "entity" else [_relation(part)]
    except BadRow as error:
        return [Row(number, message=str(error))]
    empty = Row(number, message="The entity has no observations.", skipped=True)
    return [Row(number, draft) for draft in drafts] or [empty]


def _observations(entity: dict[str, Any]) -> list[Draft]:
    about = {"subjects": [_required(entity, "name")], "category": values.label(entity.get("entitytype"))}
    observations = values.items_of(entity.get("observations"), "observations")
    return [Draft({"text": values.label(each), **about}) for each in observations]


def _relation(relation: dict[str, Any]) -> Draft:
    start, verb, end = (_required(relation, name) for name in ("from", "relationType", "to"))
    text = f"{start} {verb.replace('_', ' ')} {end}"
    return Draft({"text": text, "subjects": [start, end], "category": "relation"})


def _required(part: dict[str, Any], name: str) -> str:
    if not isinstance(value := values.label(part.get(values.word(name))), str):
        raise BadRow(f"{name}: must be text, and not empty")
    return value
