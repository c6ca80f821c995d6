"""What mem0's `get_all` returns, whole or as a bare list."""

from typing import Any

from governance.clients import mem0_ids
from governance.models import Status
from governance.transfer import files, values
from governance.transfer.rows import BadRow, Draft, Extras, Rows, attempt

_DEFAULT_PAGE = 20


def read(file: files.File, extras: Extras, path: str) -> Rows:
    number = 0
    for number, item in enumerate(files.json_items(file, path), 1):
        yield attempt(number, _draft, item)
    if any(files.json_items(file, "next")):
        extras.warnings.append("The file is one page of several: its `next` is set. Import the others too.")
    elif number == _DEFAULT_PAGE:
        extras.warnings.append(
            f"The file holds exactly {_DEFAULT_PAGE} rows, where mem0's get_all stops by default. "
            "There may be more: export again with a higher limit."
        )


def _draft(item: Any) -> Draft:
    row = values.fields_of(item)
    if values.is_blank(row.get("memory")):
        raise BadRow("memory: is missing or empty")
    if not isinstance(metadata := row.get("metadata") or {}, dict):
        raise BadRow("metadata: must be an object")
    labels = {name: values.label(row.get(values.word(name))) for name in ("id", *mem0_ids.LABELS)}
    labels["run_id"] = labels["run_id"] or values.label(row.get("sessionid"))
    app = {"app_id": row["appid"]} if row.get("appid") else {}
    user, scope = values.label(row.get("userid")), values.owner_scope(row)
    if not isinstance(user, str | None):
        raise BadRow("user_id: must be text")
    created_at = values.moment(row.get("createdat"), "created_at")
    fields = {
        "text": values.label(row["memory"]),
        "scope": scope,
        "subjects": user and [user],
        "tags": values.items_of(row.get("categories"), "categories"),
        "metadata": mem0_ids.metadata_of(labels | {"metadata": app | metadata}),
        "date": created_at and created_at.date(),
    }
    return Draft(
        fields,
        status=Status.SUPERSEDED if row.get("replacedby") else Status.ACTIVE,
        created_at=created_at,
        expires_at=values.last_day(row.get("expirationdate"), "expiration_date"),
        former_id=str(row.get("id")),
        was_unscoped=bool(scope) and not user,
    )
