"""What mem0's `get_all` returns, whole or as a bare list."""

from typing import Any

from governance.models import Status
from governance.transfer import files, values
from governance.transfer.rows import BadRow, Draft, Extras, Rows, attempt

_DEFAULT_PAGE = 20
_KEPT_AS_METADATA = ("agent_id", "run_id", "app_id", "actor_id", "role")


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
    kept = {name: value for name in _KEPT_AS_METADATA if (value := row.get(values.word(name)))}
    user = values.label(row.get("userid"))
    created_at = values.moment(row.get("createdat"), "created_at")
    fields = {
        "text": values.label(row["memory"]),
        "scope": user,
        "subjects": user and [user],
        "tags": values.items_of(row.get("categories"), "categories"),
        "metadata": kept | metadata,
        "date": created_at and created_at.date(),
    }
    return Draft(
        fields,
        status=Status.SUPERSEDED if row.get("replacedby") else Status.ACTIVE,
        created_at=created_at,
        expires_at=values.moment(row.get("expirationdate"), "expiration_date"),
        former_id=str(row.get("id")),
    )
