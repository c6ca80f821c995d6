"""fireweed's JSON export. It holds no documents, so its quotes come in as evidence without receipts."""

from typing import Any

from governance.models import Status
from governance.transfer import files, values
from governance.transfer.rows import BadRow, Draft, Extras, Rows, attempt

_STATUSES: dict[str, str] = {"quarantined": Status.PENDING, "disputed": Status.PENDING}


def read(file: files.File, extras: Extras) -> Rows:
    names = {
        str(entity.get("entity_id")).strip(): values.label(entity.get("canonical_name"))
        for entity in files.json_items(file, "entities.item")
        if isinstance(entity, dict)
    }
    for number, node in enumerate(files.json_items(file, "nodes.item"), 1):
        yield attempt(number, _draft, node, names)


def _draft(node: Any, names: dict[str, Any]) -> Draft:
    node = values.fields_of(node)
    times, origin, state = (
        values.fields_of(node.get(part) or {}, part) for part in ("temporal", "provenance", "status")
    )
    subjects = _subjects(node, names)
    created_at = values.moment(times.get("storedat") or times.get("assertedat"), "stored_at")
    about = values.moment(times.get("eventtime"), "event_time") or created_at
    fields = {
        "text": values.label(node.get("claim")),
        "subjects": subjects,
        "evidence": values.label(origin.get("sourcespan")),
        "category": values.label(node.get("nodetype")),
        "tags": [values.label(domain) for domain in values.items_of(node.get("domains"), "domains")],
        "date": about and about.date(),
    }
    status = values.status(state.get("memorystate"), _STATUSES)
    return Draft(
        fields,
        status=Status.SUPERSEDED if times.get("supersededby") and status == Status.ACTIVE else status,
        created_at=created_at,
        expires_at=values.moment(times.get("validto"), "valid_to"),
        former_id=str(node.get("nodeid")),
    )


def _subjects(node: dict[str, Any], names: dict[str, Any]) -> list[Any]:
    """Whoever acts in the claim, else whoever is in it."""
    parts = [values.fields_of(each, "entities") for each in values.items_of(node.get("entities"), "entities")]
    actors = [each for each in parts if values.word(each.get("role")) == "actor"]
    found = [names.get(str(each.get("entityid")).strip()) for each in actors or parts]
    if None in found:
        raise BadRow("entities: refers to an entity that the file does not name")
    return found
