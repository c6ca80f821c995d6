"""The active memories as a Markdown file for an agent's context."""

import re

from governance import limits
from governance.models import Grounding, Memory
from governance.queries import disputes, memories
from governance.queries.actors import Actor

DEFAULT_BYTES = 64 * limits.KIB
_HEADING = "# Memory\n\n"
_MARKUP = re.compile(r"[\\`*\[\]<>&|~]|(?<![^\W_])_|_(?![^\W_])|(?<!\S)@|^[#+=-]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def markdown(*, actor: Actor, scope: str | None = None, max_bytes: int = DEFAULT_BYTES) -> str:
    """Best first, one line a memory, and never part of one."""
    lines, room, cursor = [_HEADING], max_bytes - len(_HEADING), None
    while room > 0:
        page = memories.listed(
            memories.MemoryFilter(scope=scope), actor=actor, limit=limits.PAGE, cursor=cursor
        )
        before = room
        disputed = disputes.among(page.items)
        for line in (_line(each, each.uid in disputed) for each in page.items):
            if len(line.encode()) <= room:
                lines.append(line)
                room -= len(line.encode())
        if not (cursor := page.next) or room == before:
            break
    return "".join(lines) if room >= 0 else ""


def _line(memory: Memory, disputed: bool) -> str:
    content = memory.content
    label = f"**{escape(content.key)}**: " if content.key else ""
    unnamed = [escape(name) for name in content.subjects if name.casefold() not in content.text.casefold()]
    about = f" ({', '.join(unnamed)})" if unnamed else ""
    # Brackets in a memory's own text are escaped, so it can neither fake a mark nor undo one.
    marks = "[disputed] " * disputed + "[unverified] " * (memory.grounding == Grounding.UNVERIFIED)
    return f"- {marks}{label}{escape(content.text)}{about}\n"


def escape(text: str) -> str:
    """One line that Markdown shows as written: no heading, link, HTML or `@file` import."""
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))
