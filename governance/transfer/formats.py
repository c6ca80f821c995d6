"""Recognising a file by its content."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from governance import limits
from governance.errors import Invalid
from governance.transfer import archive, files
from governance.transfer.readers import fireweed, markdown, mcp_memory, mem0, memgovern, table
from governance.transfer.rows import Extras, Rows

_HEAD = 256 * limits.KIB
_KNOWN = (
    "Memdocket imports its own export, a memgovern database, fireweed's or mem0's JSON, "
    "the MCP memory server's JSONL, Markdown, and CSV with a `text` column."
)
_NOT_TEXT = {
    b"PK\x03\x04": 'a workbook or a ZIP archive. Save the sheet as "CSV UTF-8", or unpack the archive.',
    b"\xd0\xcf\x11\xe0": 'an Excel or Word file. Save the sheet as "CSV UTF-8".',
    b"\x1f\x8b": "compressed with gzip. Unpack it first.",
    b"%PDF-": f"a PDF. {_KNOWN}",
}


@dataclass(frozen=True)
class Format:
    name: str
    unit: str  # what its row numbers count
    read: Callable[[Extras], Rows]


def of_folder(folder: Path) -> Format:
    return Format("markdown", "line", partial(markdown.read_folder, folder))


def of_file(file: files.File, path: Path | None, name: str) -> Format | None:
    """None for Memdocket's own export, which is loaded whole and not row by row."""
    file.seek(0)
    magic = file.read(len(memgovern.MAGIC))
    for signature, advice in _NOT_TEXT.items():
        if magic.startswith(signature):
            raise Invalid(f"The file is {advice}", code="unknown_format")
    if magic == memgovern.MAGIC:
        file.seek(0)
        return Format("memgovern", "id", partial(memgovern.read, path or file.read()))
    with files.text(file) as text:
        start = text.read(_HEAD)
    if not start.strip():
        raise Invalid("The file is empty.")
    head = start.split("\n")
    if archive.recognises(start):
        return None
    if any(mcp_memory.is_part(files.json_object(line)) for line in start.strip().split("\n")[:10]) and (
        not start.lstrip().startswith("[")
    ):
        return Format("mcp-memory", "line", partial(mcp_memory.read_lines, file))
    if re.match(r"\s*(\[\s*)?\{\s*'", start):
        raise Invalid("The file is printed Python, not JSON. Save the data with json.dump.")
    if len(head) > 1 and all(map(files.json_object, head[:2])):
        raise Invalid(f"The file is JSON lines, but of no known format. {_KNOWN}", code="unknown_format")
    if re.match(r"\s*(//.*\n\s*)*(\{|\[\s*[{\]])", start):
        return _of_json(file, is_list=start.lstrip().startswith("["))
    if re.match(r"\s*```(json|csv)", start, re.IGNORECASE):
        raise Invalid(
            "The file starts with a ``` line, as if copied from a chat. Remove it and the closing one."
        )
    if header := table.find_header(head):
        return Format("csv", "row", partial(table.read, file, header=header))
    # Prose without a heading or a list could be anything, so only its name can vouch for it.
    if markdown.recognises(head) or name.lower().endswith(markdown.SUFFIXES):
        return Format("markdown", "line", partial(markdown.read, file))
    raise Invalid(f"The file's format is not recognised. {_KNOWN}", code="unknown_format")


def _of_json(file: files.File, is_list: bool) -> Format:
    keys = files.json_keys(file, 2 if is_list else 1)
    if {"format", "selection"} <= keys:
        raise Invalid("The file is a Memdocket export that was reformatted. Import it as it was written.")
    if is_list and ("memory" in keys or not keys):
        return Format("mem0", "row", partial(mem0.read, file, path="item"))
    if is_list and keys & {"observations", "relationType"}:
        return Format("mcp-memory", "row", partial(mcp_memory.read_lists, file, paths=["item"]))
    if not is_list:
        if "nodes" in keys and keys & {"fireweed_version", "snapshot_version", "entities"}:
            return Format("fireweed", "node", partial(fireweed.read, file))
        if listed := keys & {"results", "memories"}:
            return Format("mem0", "row", partial(mem0.read, file, path=f"{max(listed)}.item"))
        if "entities" in keys:
            paths = ["entities.item", "relations.item"]
            return Format("mcp-memory", "row", partial(mcp_memory.read_lists, file, paths=paths))
    raise Invalid(f"The file is JSON, but of no known format. {_KNOWN}", code="unknown_format")
