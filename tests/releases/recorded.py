"""Release 1's files and answers, and a comparison that lets later releases add fields."""

import json
from pathlib import Path

FILES = Path(__file__).parent.parent / "fixtures/release-1"
RECORD = json.loads((FILES / "record.json").read_text("utf-8"))
REPLIES, TENANT = RECORD["replies"], RECORD["tenant"]


def lost(recorded, found, place=""):
    """Where `found` no longer says what was recorded."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        gone = [f"{place}.{name} is gone" for name in recorded if name not in found]
        shared = [name for name in recorded if name in found]
        return gone + [
            each for name in shared for each in lost(recorded[name], found[name], f"{place}.{name}")
        ]
    if isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        pairs = enumerate(zip(recorded, found, strict=True))
        return [each for number, pair in pairs for each in lost(*pair, f"{place}[{number}]")]
    return [] if recorded == found else [f"{place} was {recorded!r}, and is {found!r}"]


def without(name, items):
    return [{field: value for field, value in each.items() if field != name} for each in items]


def memory_id(text):
    [found] = [each["id"] for each in REPLIES["/memories?status=any"] if each["text"] == text]
    return found
