"""MEMORY.md, CLAUDE.md and their like: a memory for each list item or paragraph, numbered by line."""

import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from governance.errors import Invalid, Problem
from governance.proofs.sealing import sha256
from governance.rules.text import canonical
from governance.transfer import files, values
from governance.transfer.rows import BadRow, Draft, Extras, Row, Rows, attempt

SUFFIXES = (".md", ".markdown")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s+(.*))?$")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,9}[.)])(?:\s+|$)")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_RULE = re.compile(r"\s*([-=*_])(?:\s*\1){2,}$")
_IMPORT = re.compile(r"@\S+")
_FRONT_MATTER_LINES = 200
_FIELD = re.compile(r"[a-z_][\w-]*:(\s|$)")
_FIELD_OR_MORE = re.compile(r"[\w-]+:(\s|$)|\s+\S|- ")
_PLACE_IN_KEY = 60  # characters

_Placed = Iterator[tuple[Row, str]]  # with the headings above the row


class _Lines(Iterator[tuple[int, str]]):
    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self._lines, self._ahead = lines, deque[tuple[int, str]]()

    def __next__(self) -> tuple[int, str]:
        return self._ahead.popleft() if self._ahead else next(self._lines)

    def ahead_until(self, closing: str, at_most: int) -> list[str] | None:
        self._ahead.extend(islice(self._lines, at_most - len(self._ahead)))
        texts = [line for _, line in self._ahead]
        return texts[: texts.index(closing)] if closing in texts else None


@dataclass
class _Block:
    number: int
    headings: dict[int, str]  # by level
    front: dict[str, Any]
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
    return _told_apart(partial(_folder_rows, folder))


def read(file: files.File, extras: Extras) -> Rows:
    return _told_apart(partial(_rows, file))


def _told_apart(rows: Callable[[], _Placed]) -> Rows:
    """A text that stands under several headings is several facts. Each gets a key, or they would be one."""
    first_place: dict[int, int] = {}
    repeated = set()
    for row, place in rows():
        if row.draft and first_place.setdefault(wording := _wording(row.draft), hash(place)) != hash(place):
            repeated.add(wording)
    for row, place in rows():
        if row.draft and _wording(row.draft) in repeated:
            digest = sha256(f"{place}\0{canonical(row.draft.fields['text'])}".encode()).hex()[:12]
            row.draft.fields["key"] = f"{place[-_PLACE_IN_KEY:]} #{digest}".strip()
            row.draft.known_as = {"key": ""}
        yield row


def _wording(draft: Draft) -> int:
    return hash((canonical(draft.fields["text"]), draft.fields["scope"]))


def _folder_rows(folder: Path) -> _Placed:
    # On a foreign disk or in an archive, macOS keeps the attributes of NAME.md in ._NAME.md.
    paths = (path for path in sorted(folder.rglob("*")) if not path.name.startswith("._"))
    found = [path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file()]
    if not found:
        raise Invalid("The folder holds no Markdown files. Name a file to import another format.")
    for path in found:
        name = path.relative_to(folder).as_posix()
        if not path.resolve().is_relative_to(folder.resolve()):
            yield Row(1, message="A link out of the folder is not followed.", skipped=True, file=name), ""
            continue
        try:
            with path.open("rb") as file:
                yield from ((replace(row, file=name), place) for row, place in _rows(file))
        except Problem as problem:
            raise Invalid(f"{name}: {problem.message}", code=problem.code) from None


def _rows(file: files.File) -> _Placed:
    for block in _blocks(_Lines(enumerate((line.rstrip() for line in files.lines(file)), 1))):
        text = "".join(block.pieces).strip()
        if all(_IMPORT.fullmatch(word) for word in text.split()):
            cause = "An @path import is not followed." if text else "The item is empty."
            yield Row(block.number, message=cause, skipped=True), ""
        elif text.startswith("<!--") and text.endswith("-->"):
            yield Row(block.number, message="It is a comment.", skipped=True), ""
        else:
            place = " / ".join(filter(None, block.headings.values()))
            yield attempt(block.number, _draft, text, block), place


def _draft(text: str, block: _Block) -> Draft:
    front = {name: value for name, value in block.front.items() if value != ""}
    category = front.pop("category", None) or front.pop("type", None)
    tags = front.pop("tags", None) or front.pop("categories", None)
    created_at = None
    with suppress(BadRow):  # it stays in the metadata, however it is spelled
        created_at = values.moment(front.get("created_at"), "created_at")
    scope = values.owner_scope({"userid": front.get("user_id")})
    fields = {
        "text": text,
        "scope": scope,
        "category": next(reversed(block.headings.values()), None) or values.label(category),
        "tags": values.listed(tags, "tags", ",") if isinstance(tags, str) else tags,
        "metadata": front,
    }
    return Draft(fields, created_at=created_at, was_unscoped=bool(scope))


def _front_matter(lines: _Lines, number: int, at_top: bool, expected: bool) -> dict[str, Any] | None:
    """What follows a line of `---`, if that opens front matter and is no rule. It is then consumed."""
    texts = lines.ahead_until("---", _FRONT_MATTER_LINES)
    if texts is None:
        return None
    if not at_top:
        is_fields = texts and _FIELD.match(texts[0]) and all(map(_FIELD_OR_MORE.match, texts))
        if not is_fields or (len(texts) == 1 and not expected):  # one line is an underlined heading
            return None
    try:
        front = yaml.load("\n".join(texts), _Plain) or {}  # noqa: S506
    except (yaml.YAMLError, RecursionError):
        # Agents write "description: a: b" unquoted. Such a block is a name and a value to a line.
        pairs = [line.partition(":") for line in texts if line]
        if not all(colon for _, colon, _ in pairs):
            span = f"{number} to {number + len(texts) + 1}"
            raise Invalid(f"The front matter on lines {span} is not valid YAML.") from None
        front = {name.strip(): value.strip() for name, _, value in pairs}
    if not isinstance(front, dict):
        return None
    deque(islice(lines, len(texts) + 1), maxlen=0)
    return front


def _blocks(lines: _Lines) -> Iterator[_Block]:
    """Wrapped lines are joined. Nested items, code and table rows stay in their block, line by line."""
    block, after_blank, at_top = None, False, True
    headings: dict[int, str] = {}
    front: dict[str, Any] = {}
    for number, line in lines:
        if not line:
            after_blank = True
            continue
        spaced = unicodedata.normalize("NFKC", line).expandtabs(4)
        indent, item, title = len(spaced) - len(spaced.lstrip()), _ITEM.match(line), _HEADING.match(line)
        nested = block is not None and block.indent is not None and indent >= block.indent + 2
        underlines = block is not None and block.indent is None and not after_blank
        may_open = line == "---" and (bool(front) or not underlines)
        if may_open and (found := _front_matter(lines, number, at_top, bool(front))) is not None:
            if block:
                yield block
            block, headings, front = None, {}, found
        elif title or _RULE.match(line):
            if title:
                level = len(line.split()[0])
                headings = _below(headings, level, re.sub(r"\s#+$", "", title[1] or ""))
            elif block and underlines and (mark := line.strip()[0]) in "=-":
                headings, block = _below(headings, 1 if mark == "=" else 2, "".join(block.pieces)), None
            if block:
                yield block
            block = None
        elif fence := _FENCE.match(line):
            block = block or _Block(number, headings, front, None)
            block.pieces += ["\n" + each for each in (line, *_until(lines, fence[1]))]
        elif block and (nested or not (item or after_blank or line.lstrip().startswith("<!--"))):
            own_line = item or after_blank or line.lstrip().startswith("|")
            block.pieces.append("\n" + line if own_line else " " + line.strip())
        else:
            if block:
                yield block
            start = line[item.end() :] if item else line
            block = _Block(number, headings, front, indent if item else None, [start])
            if line.lstrip().startswith("<!--") and "-->" not in line:
                block.pieces += ["\n" + each for each in _until(lines, "-->")]
        after_blank = at_top = False
    if block:
        yield block


def _below(headings: dict[int, str], level: int, title: str) -> dict[int, str]:
    return {above: each for above, each in headings.items() if above < level} | {level: title.strip()}


def _until(lines: _Lines, closing: str) -> Iterator[str]:
    for _, line in lines:
        yield line
        if line.endswith(closing):
            return
