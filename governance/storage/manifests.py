"""What one part of a backup says of itself. It is written last, so a folder without one was cut short."""

import hashlib
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from governance import home, master_secret
from governance.errors import Invalid
from governance.storage import schemas

FILE = "manifest.json"
Part = Literal["data", "keyring", "erasures"]


class Marks(BaseModel):
    """How far the keyring had got, which tells whether its backup is behind or ahead."""

    newest_key: int
    destructions: list[int]  # counts that change when a key is destroyed
    changes: list[int]  # and those that change with anything else that a restore must not undo


class Manifest(BaseModel):
    version: Literal[1, 2] = 1  # 2 is a keyring's backup that erasures replace
    part: Part
    product: str
    schema_version: list[str]
    installation: str
    secret_check: str
    taken_at: datetime
    rows: dict[str, int]
    sha256: dict[str, str]
    marks: Marks | None = None  # in version 2
    keys_folder: Path | None = None  # of the data: where the keys were kept then


def write(
    folder: Path,
    part: Part,
    installation: str,
    taken_at: datetime,
    rows: dict[str, int],
    *,
    marks: Marks | None = None,
    keys_folder: Path | None = None,
) -> Manifest:
    manifest = Manifest(
        version=2 if marks else 1,
        part=part,
        product=version("memdocket"),
        schema_version=schemas.current(),
        installation=installation,
        secret_check=master_secret.in_use().check,
        taken_at=taken_at,
        rows=rows,
        sha256={file.name: _digest(file) for file in sorted(folder.iterdir())},
        marks=marks,
        keys_folder=keys_folder,
    )
    home.write_private(folder / FILE, manifest.model_dump_json(indent=2, exclude_none=True) + "\n")
    return manifest


def parse(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / FILE).read_bytes())
    except ValidationError:
        raise Invalid(f"{folder / FILE} is damaged, or comes from a later version of Memdocket.") from None


def read(folder: Path, part: Part) -> Manifest:
    """Checks every file that it lists."""
    if not (folder / FILE).is_file():
        raise Invalid(f"There is no {folder / FILE}: that is no backup of the {part}, or it was cut short.")
    manifest = parse(folder)
    if manifest.part != part:
        raise Invalid(f"{folder} holds the {manifest.part}, not the {part}.")
    if not schemas.is_known(manifest.schema_version):
        raise Invalid(
            f"A later version of Memdocket ({manifest.product}) made {folder}. Upgrade, then restore.",
            code="later_version",
        )
    for name, digest in manifest.sha256.items():
        if not (folder / name).is_file() or _digest(folder / name) != digest:
            raise Invalid(f"{folder / name} is missing or damaged.")
    return manifest


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
