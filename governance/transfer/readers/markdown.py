"""MEMORY.md, CLAUDE.md and their like: a memory for each list item or paragraph, numbered by line."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import yaml

from governance.errors import Invalid, Problem
from governance.transfer import files, values
from governance.transfer.rows import Draft, Extras, Row, Rows

SUFFIXES = (".md", ".markdown")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s+(.*))?$")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,9}[.)])(?:\s+|$)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_RULE = re.compile(r"\s*([-=*_])(?:\s*\1){2,}$")
_IMPORT = re.compile(r"@\S+")
_FRONT_MATTER_LINES = 200

Lines = Iterator[tuple[int, str]]


@dataclass
class _Block:
    number: int
    heading: str | None
    indent: int | None  # of its bullet; None for a paragraph
    pieces: list[str] = field(default_factory=list)


class _Plain(yaml.BaseLoader):
    """Reads every value as text, and no alias, since aliases can multiply without bound."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError
        return super().compose_node(parent, index)


def recognises(head: list[str]) -> bool:
    return head[0].strip() == "---" or any(_HEADING.match(line) or _ITEM.match(line) for line in head if line)


def read_folder(folder: Path, extras: Extras) -> Rows:
    # On a foreign disk or in an archive, macOS keeps the attributes of NAME.md in ._NAME.md.
    paths = (path for path in sorted(folder.rglob("*")) if not path.name.startswith("._"))
    found = [path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file()]
    if not found:
        raise Invalid("The folder holds no Markdown files. Name a file to import another format.")
    for path in found:
        name = path.relative_to(folder).as_posix()
        if not path.resolve().is_relative_to(folder.resolve()):
            yield Row(1, message="A link out of the folder is not followed.", skipped=True, file=name)
            continue
        try:
            with path.open("rb") as file:
                yield from (replace(row, file=name) for row in read(file, extras))
        except Problem as problem:
            raise Invalid(f"{name}: {problem.message}", code=problem.code) from None


def read(file: files.File, extras: Extras) -> Rows:
    front, lines = _front_matter(enumerate((line.rstrip() for line in files.lines(file)), 1))
    category, tags = front.pop("category", None) or front.pop("type", None), front.pop("tags", None)
    tags = re.findall(r"[^,\s][^,]*", tags) if isinstance(tags, str) else tags
    for block in _blocks(lines):
        text = "".join(block.pieces).strip()
        if all(_IMPORT.fullmatch(word) for word in text.split()):
            cause = "An @path import is not followed." if text else "The item is empty."
            yield Row(block.number, message=cause, skipped=True)
        elif text.startswith("<!--") and text.endswith("-->"):
            yield Row(block.number, message="It is a comment.", skipped=True)
        else:
            fields = {"text": text, "category": block.heading or values.label(category), "tags": tags}
            yield Row(block.number, Draft(fields | {"metadata": front}))


def _front_matter(lines: Lines) -> tuple[dict[str, Any], Lines]:
    head = list(islice(lines, _FRONT_MATTER_LINES))
    texts = [line for _, line in head]
    if texts[:1] != ["---"] or "---" not in texts[1:]:
        return {}, chain(head, lines)
    end = texts.index("---", 1)
    try:
        front = yaml.load("\n".join(texts[1:end]), _Plain) or {}  # noqa: S506
    except (yaml.YAMLError, RecursionError):
        # Agents write "description: a: b" unquoted. Such a block is a name and a value to a line.
        pairs = [line.partition(":") for line in texts[1:end] if line]
        if not all(colon for _, colon, _ in pairs):
            raise Invalid(f"The front matter on lines 1 to {end + 1} is not valid YAML.") from None
        front = {name.strip(): value.strip() for name, _, value in pairs}
    return (front, chain(head[end + 1 :], lines)) if isinstance(front, dict) else ({}, chain(head, lines))


def _blocks(lines: Lines) -> Iterator[_Block]:
    """Wrapped lines are joined. Nested items, code and table rows stay in their block, line by line."""
    block, heading, after_blank = None, None, False
    for number, line in lines:
        if not line:
            after_blank = True
            continue
        spaced = unicodedata.normalize("NFKC", line).expandtabs(4)
        indent, item, title = len(spaced) - len(spaced.lstrip()), _ITEM.match(line), _HEADING.match(line)
        nested = block is not None and block.indent is not None and indent >= block.indent + 2
        if title or _RULE.match(line):
            if title:
                heading = re.sub(r"\s#+$", "", title[1] or "").strip() or None
            elif block and block.indent is None and not after_blank and line.strip()[0] in "=-":
                heading, block = "".join(block.pieces).strip(), None  # an underlined heading
            if block:
                yield block
            block = None
        elif fence := _FENCE.match(line):
            block = block or _Block(number, heading, None)
            block.pieces += ["\n" + each for each in (line, *_until(lines, fence[1]))]
        elif block and (nested or not (item or after_blank or line.lstrip().startswith("<!--"))):
            own_line = item or after_blank or line.lstrip().startswith("|")
            block.pieces.append("\n" + line if own_line else " " + line.strip())
        else:
            if block:
                yield block
            block = _Block(number, heading, indent if item else None, [line[item.end() :] if item else line])
            if line.lstrip().startswith("<!--") and "-->" not in line:
                block.pieces += ["\n" + each for each in _until(lines, "-->")]
        after_blank = False
    if block:
        yield block


def _until(lines: Lines, closing: str) -> Iterator[str]:
    for _, line in lines:
        yield line
        if line.endswith(closing):
            return
